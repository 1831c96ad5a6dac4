#include "tools/otf2/read/trace.h"

#include "tools/base/message.h"
#include "tools/otf2/read/input.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ANCHOR_SUFFIX ".otf2"

/* The paths of the entries of `folder` whose names end in `suffix`. */
static GPtrArray *list_files(const char *folder, const char *suffix)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);

	for (const char *name; dir && (name = g_dir_read_name(dir));)
		if (g_str_has_suffix(name, suffix))
			g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
	return paths;
}

static char *find_anchor_in(const char *folder, GError **error)
{
	g_autofree char *usual = g_build_filename(folder, "traces" ANCHOR_SUFFIX, NULL);
	g_autofree char *raw = g_build_filename(folder, "raw", NULL);
	g_autoptr(GPtrArray) anchors = list_files(folder, ANCHOR_SUFFIX);
	g_autoptr(GPtrArray) spools = list_files(raw, ".spool");

	if (g_file_test(usual, G_FILE_TEST_EXISTS))
		return g_steal_pointer(&usual);
	if (anchors->len == 1)
		return g_strdup(anchors->pdata[0]);

	if (anchors->len > 1)
		fail(error, "%s holds several traces; name one, such as %s", folder,
		     (char *)anchors->pdata[0]);
	else if (spools->len)
		fail(error, "%s holds only raw recordings; run `tracerun convert %s` first", folder,
		     folder);
	else if (access(folder, R_OK | X_OK))
		fail(error, "cannot read %s: %s", folder, g_strerror(errno));
	else
		fail(error,
		     "%s holds no trace; name the folder that has the " ANCHOR_SUFFIX " file",
		     folder);
	return NULL;
}

static char *find_anchor(const char *path, GError **error)
{
	struct stat status;

	if (stat(path, &status) || access(path, R_OK)) {
		fail(error, "cannot read %s: %s", path, g_strerror(errno));
		return NULL;
	}
	if (S_ISDIR(status.st_mode))
		return find_anchor_in(path, error);
	if (S_ISREG(status.st_mode) && g_str_has_suffix(path, ANCHOR_SUFFIX))
		return g_strdup(path);
	fail(error, "%s is not an OTF2 trace; name a trace's folder or its " ANCHOR_SUFFIX " file",
	     path);
	return NULL;
}

/* OTF2 would print a page of its own call stack for each failure. */
static OTF2_ErrorCode keep_quiet(void *data, const char *file, uint64_t line, const char *function,
				 OTF2_ErrorCode code, const char *format, va_list args)
{
	return code;
}

static struct trace *trace_new(const char *path, const char *anchor)
{
	struct trace *trace = g_new0(struct trace, 1);
	struct input *input = g_new0(struct input, 1);

	input->stem = g_strndup(anchor, strlen(anchor) - strlen(ANCHOR_SUFFIX));
	input->nanoseconds_per_tick = 1;
	input->locations_by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
	input->strings = g_string_chunk_new(1 << 16);
	input->owned = g_ptr_array_new_with_free_func(g_free);
	for (int kind = 0; kind < IDS_KINDS; kind++)
		input->ids[kind] =
			(struct id_map){ g_ptr_array_new(), g_hash_table_new(NULL, NULL) };

	trace->input = input;
	trace->path = input_printf(input, "%s", path);
	trace->processes = g_ptr_array_new();
	trace->locations = g_ptr_array_new();
	trace->regions = g_ptr_array_new();
	trace->communicators = g_ptr_array_new();
	trace->io_handles = g_ptr_array_new();
	trace->contexts = g_ptr_array_new();
	trace->metrics = g_ptr_array_new();
	trace->ranks = g_ptr_array_new();
	return trace;
}

static bool open_reader(struct trace *trace, const char *anchor, GError **error)
{
	struct input *input = trace->input;
	char *creator = NULL;

	OTF2_Error_RegisterCallback(keep_quiet, NULL);
	input->reader = OTF2_Reader_Open(anchor);
	if (!input->reader || OTF2_Reader_SetSerialCollectiveCallbacks(input->reader))
		return fail(error, "%s is truncated, or is not an OTF2 anchor file", anchor);

	OTF2_Reader_GetCreator(input->reader, &creator);
	trace->creator = input_printf(input, "%s", creator ? creator : "");
	free(creator);
	return true;
}

/* Checks every file now, so that a damaged trace is refused before any output is written. */
static bool open_locations(struct trace *trace, GError **error)
{
	struct input *input = trace->input;

	for (guint i = 0; i < trace->locations->len; i++) {
		struct location *location = trace->locations->pdata[i];
		g_autofree char *path =
			g_strdup_printf("%s/%" G_GUINT64_FORMAT ".evt", input->stem, location->id);

		if (location->file_bytes == 0 && !g_file_test(path, G_FILE_TEST_EXISTS))
			continue;
		if (!input_check_file(path, &location->file_bytes, error))
			return false;
		trace->file_bytes += location->file_bytes;
	}
	input->selected = g_hash_table_new(NULL, NULL);
	return true;
}

struct trace *trace_open(const char *path, GError **error)
{
	g_autofree char *anchor = find_anchor(path, error);

	if (!anchor)
		return NULL;

	struct trace *trace = trace_new(path, anchor);
	if (open_reader(trace, anchor, error) && definitions_read(trace, error) &&
	    open_locations(trace, error))
		return trace;
	trace_close(trace);
	return NULL;
}

static void input_free(struct input *input)
{
	if (input->reader)
		OTF2_Reader_Close(input->reader);
	for (int kind = 0; kind < IDS_KINDS; kind++) {
		g_ptr_array_unref(input->ids[kind].dense);
		g_hash_table_unref(input->ids[kind].sparse);
	}
	g_hash_table_unref(input->locations_by_id);
	g_string_chunk_free(input->strings);
	g_ptr_array_unref(input->owned);
	g_clear_pointer(&input->selected, g_hash_table_unref);
	g_free(input->stem);
	g_free(input);
}

void trace_close(struct trace *trace)
{
	if (!trace)
		return;

	for (guint i = 0; i < trace->processes->len; i++) {
		struct process *process = trace->processes->pdata[i];

		g_ptr_array_unref(process->locations);
		g_ptr_array_unref(process->notes);
		g_array_unref(process->heap_sites);
		g_clear_pointer(&process->pauses, g_array_unref);
		g_hash_table_unref(process->lock_names);
		g_hash_table_unref(process->counted_acquisitions);
		g_hash_table_unref(process->lock_groups);
		g_hash_table_unref(process->shared_locks);
		g_hash_table_unref(process->object_names);
		g_array_unref(process->pending_receives);
	}
	for (guint i = 0; i < trace->locations->len; i++)
		g_array_unref(((struct location *)trace->locations->pdata[i])->counted_calls);

	GPtrArray *lists[] = { trace->processes,     trace->locations,  trace->regions,
			       trace->communicators, trace->io_handles, trace->contexts,
			       trace->metrics,       trace->ranks };
	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		g_ptr_array_unref(lists[i]);
	input_free(trace->input);
	g_free(trace);
}

const char *trace_text(const struct trace *trace, const char *text)
{
	return g_string_chunk_insert_const(trace->input->strings, text);
}
