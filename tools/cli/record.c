#include "tools/base/message.h"
#include "tools/cli/commands.h"
#include "tools/job/run/launcher.h"
#include "tools/job/run/program.h"

#include <stdio.h>

static void print_help(const struct flag *flags)
{
	g_autofree char *interfaces = plan_interface_names();

	printf("Usage: tracerun [OPTIONS] [--] COMMAND...\n"
	       "       tracerun SUBCOMMAND ...\n\n"
	       "Runs COMMAND and leaves an OTF2 trace of its MPI, OpenMP, pthread and I/O calls, "
	       "and of\n"
	       "functions that --functions names or that were compiled with "
	       "-finstrument-functions.\n\n"
	       "  tracerun -o trace mpirun -np 4 ./app\n"
	       "  tracerun report trace\n\n"
	       "Subcommands, each with its own --help:\n");
	for (const struct command *command = commands; command->name; command++)
		printf("  %-10s%s\n", command->name, command->summary);
	printf("\nOptions:\n");
	arguments_print_help(flags);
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
	bool wants_version = false;
	struct flag flags[OPTION_COUNT + 2] = {
		[OPTION_COUNT] = { "version", 'V', FLAG_SWITCH, &wants_version, "Show the version" }
	};
	struct parser parser = { flags, true, options_take, options };

	for (enum option_id id = 0; id < OPTION_COUNT; id++)
		flags[id] = option_flag(id);

	int first = arguments_parse(&parser, argc, argv, &error);
	if (parser.wants_help)
		print_help(flags);
	else if (wants_version)
		puts("tracerun " TRACERUN_VERSION);
	if (parser.wants_help || wants_version)
		return 0;

	options_add_environment(options);
	if (first == argc)
		fail(&error, "no command to trace; try `tracerun ./app`, or see `tracerun --help`");
	if (!error && plan_make(&plan, options, &error))
		return launch(&plan, argv + first);
	message("%s%s", error->message, first < 0 ? "; see `tracerun --help`" : "");
	return EXIT_LAUNCHER_FAILED;
}
