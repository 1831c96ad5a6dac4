#include "tools/cli/commands.h"

#include "tools/base/message.h"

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

GStrv command_parse(int argc, char **argv, const GOptionEntry *options, unsigned least,
		    unsigned most)
{
	const struct command *command = command_find(argv[0]);
	g_autofree char *program = g_strconcat("tracerun ", command->name, NULL);
	g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) operands = NULL;
	const GOptionEntry rest[] = {
		{ G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands },
		{ 0 },
	};

	g_set_prgname(program);
	g_option_context_set_summary(context, command->summary);
	if (options)
		g_option_context_add_main_entries(context, options, NULL);
	g_option_context_add_main_entries(context, rest, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &error)) {
		message("%s; see `%s --help`", error->message, program);
		return NULL;
	}
	if (!operands)
		operands = g_new0(char *, 1);
	if (g_strv_length(operands) < least || g_strv_length(operands) > most) {
		message("usage: %s [OPTIONS] %s", program, command->arguments);
		return NULL;
	}
	return g_steal_pointer(&operands);
}

/* GLib gives an option's callback no data of its own. */
static GArray *recording_values;

static gboolean take_recording_option(const char *name, const char *value, void *data,
				      GError **error)
{
	for (enum option_id id = 0; id < OPTION_COUNT; id++)
		if (name[1] == '-' ? g_str_equal(name + 2, option_rows[id].name)
				   : name[1] == option_rows[id].letter)
			options_add(recording_values, id, value ?: "1", name);
	return TRUE;
}

GStrv command_parse_recording(int argc, char **argv, const enum option_id *ids, size_t count,
			      GArray *values, unsigned least, unsigned most)
{
	g_autofree GOptionEntry *entries = g_new0(GOptionEntry, count + 1);

	for (size_t i = 0; i < count; i++) {
		const struct option_row *row = &option_rows[ids[i]];

		entries[i] = (GOptionEntry){
			row->name,
			row->letter,
			row->argument ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG,
			G_OPTION_ARG_CALLBACK,
			take_recording_option,
			ids[i] == OPTION_output ? "Write the archive to this folder" : row->help,
			row->argument,
		};
	}
	recording_values = values;
	return command_parse(argc, argv, entries, least, most);
}

int command_failed(const GError *error)
{
	message("%s", error->message);
	return EXIT_BAD_INPUT;
}
