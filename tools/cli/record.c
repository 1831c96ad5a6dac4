#include "tools/base/message.h"
#include "tools/cli/commands.h"
#include "tools/job/run/launcher.h"
#include "tools/job/run/program.h"

static void print_help(void)
{
	g_autofree char *interfaces = plan_interface_names();

	printf("Usage: tracerun [OPTIONS] [--] COMMAND...\n"
	       "       tracerun SUBCOMMAND ...\n\n"
	       "Runs COMMAND and leaves an OTF2 trace of its MPI, OpenMP, pthread and I/O calls, "
	       "and of\n"
	       "functions that were compiled with -finstrument-functions.\n\n"
	       "  tracerun -o trace mpirun -np 4 ./app\n"
	       "  tracerun report trace\n\n"
	       "Subcommands, each with its own --help:\n");
	for (const struct command *command = commands; command->name; command++)
		printf("  %-10s%s\n", command->name, command->summary);
	printf("\nOptions:\n");
	options_print_help(stdout);
	printf("  %-31s %s\n  %-31s %s\n", "-h, --help", "Show this help", "-V, --version",
	       "Show the version");
	printf("\nINTERFACES are some of: %s.\n"
	       "Each option has a variable, such as TRACERUN_OUTPUT or TRACERUN_MAX_SIZE, which "
	       "also serves\n"
	       "under LD_PRELOAD=libshim.so.\n",
	       interfaces);
}

int command_record(int argc, char **argv)
{
	g_autoptr(GArray) options = options_new();
	g_autoptr(GError) error = NULL;
	AUTO_PLAN plan = { 0 };
	char request = 0;
	int first = options_add_arguments(options, argc, argv, &request, &error);

	if (request == 'h')
		print_help();
	else if (request == 'V')
		puts("tracerun " TRACERUN_VERSION);
	if (request)
		return 0;

	options_add_environment(options);
	if (first == argc)
		fail(&error, "no command to trace; try `tracerun ./app`, or see `tracerun --help`");
	if (!error && plan_make(&plan, options, &error))
		return launch(&plan, argv + first);
	message("%s", error->message);
	return EXIT_LAUNCHER_FAILED;
}
