#include "tools/base/message.h"
#include "tools/base/own_files.h"
#include "tools/cli/commands.h"
#include "tools/import/optrack.h"
#include "tools/job/lifetime/earlier_trace.h"

#include <limits.h>

static bool usable(const char *format, const struct optrack_import *request)
{
	if (!g_str_equal(format, "optrack"))
		message("cannot import the format \"%s\"; use `tracerun import optrack`", format);
	else if (!request->output && !request->text)
		message("name the archive's folder with -o DIR");
	else if (request->jobs < 0)
		message("--jobs cannot be negative");
	else
		return true;
	return false;
}

int command_import(int argc, char **argv)
{
	g_autofree char *output = NULL, *map = NULL;
	bool text = false, force = false;
	int jobs = 0;
	const struct flag options[] = {
		{ "output", 'o', FLAG_TEXT, &output, "The folder to write to", "DIR" },
		{ "text", 0, FLAG_SWITCH, &text,
		  "Write the text files of WiredTiger's decoder, not an archive" },
		{ "mapfile", 'm', FLAG_TEXT, &map,
		  "The map of function names (default: the one beside each log)", "MAP" },
		{ "jobs", 'j', FLAG_NUMBER, &jobs,
		  "Logs to read at once (default: one for each processor)", "N" },
		{ "force", 'f', FLAG_SWITCH, &force, "Replace an archive in DIR" },
		{ 0 },
	};
	g_auto(GStrv) operands = command_parse(argc, argv, options, 2, UINT_MAX);
	g_autoptr(GError) error = NULL;

	if (!operands)
		return EXIT_BAD_USAGE;

	struct optrack_import request = { operands + 1, output, map, text,
					  jobs ? jobs : (int)g_get_num_processors() };
	if (!usable(operands[0], &request))
		return EXIT_BAD_USAGE;

	bool is_new = output && !g_file_test(output, G_FILE_TEST_EXISTS);
	struct lock *lock = NULL;
	bool done = (text || earlier_trace_take_output(output, force, &lock, &error)) &&
		    optrack_import(&request, &error);

	lock_release(lock);
	if (!done && is_new)
		own_remove_empty_folder(output);
	return done ? 0 : command_failed(error);
}
