#include "tools/export/export.h"

#include "tools/base/message.h"
#include "tools/cli/commands.h"

#include <unistd.h>

struct format {
	const char *name;
	const char *extension; /* That chooses it when there is no --format. */
	bool (*write)(const struct export_request *request, GError **error);
};

/* The first is the default. */
static const struct format formats[] = {
	{ "perfetto", ".pftrace", export_perfetto },
	{ "json", ".json", export_json },
	{ "folded", ".folded", export_folded },
	{ "optrack", ".optrack", export_optrack },
};

static const struct format *find_format(const char *name, const char *path)
{
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
		if (name ? g_ascii_strcasecmp(name, formats[i].name) == 0
			 : g_str_has_suffix(path, formats[i].extension))
			return &formats[i];
	return name ? NULL : &formats[0];
}

/* Returns NULL after telling the user what is wrong. */
static const struct format *choose_format(const char *name, const char *path)
{
	const struct format *format = find_format(name, path ? path : "");
	bool to_stdout = g_strcmp0(path, OUTPUT_TO_STDOUT) == 0;

	if (!format)
		message("there is no format \"%s\"; use perfetto, json, folded or optrack", name);
	else if (!path || !*path)
		message("name the output with -o PATH, or use -o - for standard output");
	else if (output_is_named_like_archive(path))
		message("%s is named like a file of an OTF2 archive; choose another name", path);
	else if (to_stdout && format->write == export_optrack)
		message("optrack has a file for each thread; name a folder with -o");
	else if (to_stdout && format->write == export_perfetto && isatty(STDOUT_FILENO))
		message("Perfetto's format is binary; name a file with -o, or redirect the output");
	else
		return format;
	return NULL;
}

static int run(const struct format *format, const char *input, struct selection *selection,
	       struct export_request request)
{
	g_autoptr(GError) error = NULL;

	request.trace = trace_open(input, &error);
	request.selection = selection;
	if (!request.trace)
		return command_failed(error);

	bool done =
		selection_bind(selection, request.trace, &error) && format->write(&request, &error);
	trace_close(request.trace);
	return done ? 0 : command_failed(error);
}

int command_export(int argc, char **argv)
{
	g_autofree char *format_name = NULL, *path = NULL;
	bool force = false;
	struct selection_options chosen = { 0 };
	const struct flag options[] = {
		{ "format", 0, FLAG_TEXT, &format_name,
		  "perfetto, json, folded or optrack (default: by PATH's ending, else perfetto)",
		  "FORMAT" },
		{ "output", 'o', FLAG_TEXT, &path,
		  "The file, or - for standard output; for optrack, a folder", "PATH" },
		{ "force", 'f', FLAG_SWITCH, &force, "Replace the optrack logs in PATH" },
		SELECTION_OPTION_ENTRIES(chosen),
		{ 0 },
	};
	g_auto(GStrv) operands = command_parse(argc, argv, options, 1, 1);
	const struct format *format = operands ? choose_format(format_name, path) : NULL;
	g_autoptr(GError) error = NULL;
	struct selection selection;

	if (!format)
		return EXIT_BAD_USAGE;
	if (!selection_parse(&selection, &chosen, &error)) {
		message("%s", error->message);
		return EXIT_BAD_USAGE;
	}

	int status = run(format, operands[0], &selection,
			 (struct export_request){ .path = path, .force = force });
	selection_clear(&selection);
	return status;
}
