#include "tools/cli/commands.h"

#include "tools/base/message.h"

#include <stdio.h>

const struct command commands[] = {
#define COMMAND(name, arguments, summary) { #name, arguments, summary, command_##name },
#include "tools/cli/commands.def"
#undef COMMAND
	{ 0 },
};

const struct command *command_find(const char *name)
{
	for (const struct command *command = commands; command->name; command++)
		if (g_str_equal(command->name, name))
			return command;
	return NULL;
}

static GStrv parse(struct parser parser, int argc, char **argv, unsigned least, unsigned most)
{
	const struct command *command = command_find(argv[0]);
	g_autoptr(GError) error = NULL;
	int first = arguments_parse(&parser, argc, argv, &error);

	if (parser.wants_help) {
		printf("Usage: tracerun %s [OPTIONS] %s\n\n%s\n\nOptions:\n", command->name,
		       command->arguments, command->summary);
		arguments_print_help(parser.flags);
		exit(0);
	}
	if (first < 0)
		message("%s; see `tracerun %s --help`", error->message, command->name);
	else if ((unsigned)(argc - first) < least || (unsigned)(argc - first) > most)
		message("usage: tracerun %s [OPTIONS] %s", command->name, command->arguments);
	else
		return g_strdupv(argv + first);
	return NULL;
}

GStrv command_parse(int argc, char **argv, const struct flag *flags, unsigned least, unsigned most)
{
	return parse((struct parser){ flags }, argc, argv, least, most);
}

GStrv command_parse_taking(int argc, char **argv, const struct flag *flags, GArray *values,
			   unsigned least, unsigned most)
{
	return parse((struct parser){ flags, .take = options_take, .data = values }, argc, argv,
		     least, most);
}

GStrv command_parse_recording(int argc, char **argv, const enum option_id *ids, size_t count,
			      GArray *values, unsigned least, unsigned most)
{
	g_autofree struct flag *flags = g_new0(struct flag, count + 1);

	for (size_t i = 0; i < count; i++) {
		flags[i] = option_flag(ids[i]);
		if (ids[i] == OPTION_output)
			flags[i].help = "Write the archive to this folder";
	}
	return command_parse_taking(argc, argv, flags, values, least, most);
}

int command_failed(const GError *error)
{
	message("%s", error->message);
	return EXIT_BAD_INPUT;
}
