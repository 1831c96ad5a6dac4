/* WiredTiger's operation-tracking logs: a map for each process, and a log for each thread. */
#include "tools/base/files.h"
#include "tools/base/message.h"
#include "tools/base/optrack_format.h"
#include "tools/base/output.h"
#include "tools/base/own_files.h"
#include "tools/base/text.h"
#include "tools/export/window.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#define OVERFLOW_NAME "(other_functions)"

enum {
	LAST_ID = OPTRACK_FUNCTION_IDS - 1,
	RECORDS_PER_WRITE = 4096
};

struct writer {
	const struct export_request *request;
	struct progress *bar;
	GHashTable *used_pids;
	uint64_t spare_pid;

	/* Of the process being written. */
	uint64_t pid;
	uint16_t *ids;        /* By region; 0 until its first call. */
	GPtrArray *functions; /* The regions that were called, by id less 1. */

	/* Of the thread. */
	struct output log;
	struct optrack_record records[RECORDS_PER_WRITE];
	unsigned record_count;
};

/* ---- Logs */

static void flush_records(struct writer *writer)
{
	output_write(&writer->log, writer->records, writer->record_count * sizeof *writer->records);
	writer->record_count = 0;
}

static void write_event(const struct event *event, void *data)
{
	struct writer *writer = data;

	if (event->kind != EVENT_ENTER && event->kind != EVENT_LEAVE)
		return;

	uint16_t *id = &writer->ids[event->frame->region->index];
	if (!*id) {
		g_ptr_array_add(writer->functions, (void *)event->frame->region);
		*id = MIN(writer->functions->len, LAST_ID);
	}
	writer->records[writer->record_count++] = (struct optrack_record){
		event->time, *id, event->kind == EVENT_ENTER ? OPTRACK_ENTER : OPTRACK_LEAVE
	};
	if (writer->record_count == RECORDS_PER_WRITE)
		flush_records(writer);
}

static bool write_log(struct writer *writer, const struct location *location, GError **error)
{
	static const struct optrack_header in_nanoseconds = OPTRACK_EXPORTED_HEADER;
	/* WiredTiger never logs session 0. */
	g_autofree char *path =
		g_strdup_printf("%s/" OPTRACK_LOG_PREFIX "%010" PRIu64 ".%010u",
				writer->request->path, writer->pid, location->thread + 1);

	if (!output_open(&writer->log, path, error))
		return false;
	output_write(&writer->log, &in_nanoseconds, sizeof in_nanoseconds);

	bool read = window_read(writer->request, location, write_event, writer, writer->bar, error);
	flush_records(writer);
	return output_close(&writer->log, read, error);
}

/* ---- Maps */

static void write_map_line(struct output *map, int id, const char *name)
{
	g_autofree char *line = g_strdup_printf("%d %s\n", id, name);

	output_write(map, line, strlen(line));
}

static bool write_map(const struct writer *writer, const struct process *process, GError **error)
{
	g_autofree char *path = g_strdup_printf("%s/" OPTRACK_MAP_PREFIX "%010" PRIu64,
						writer->request->path, writer->pid);
	unsigned count = writer->functions->len;
	struct output map;

	if (!output_open(&map, path, error))
		return false;
	for (unsigned id = 1; id <= MIN(count, LAST_ID); id++) {
		const struct region *region = writer->functions->pdata[id - 1];
		const char *raw = id == LAST_ID && count > LAST_ID ? OVERFLOW_NAME : region->name;
		/* The decoder cuts a name at a space, and looks an id up as a signed number. */
		g_autofree char *name = g_strdelimit(text_printable(*raw ? raw : " "), " ", '_');

		write_map_line(&map, (int)id, name);
		if (id > INT16_MAX)
			write_map_line(&map, (int16_t)id, name);
	}
	if (count > LAST_ID)
		message("%s calls %u functions, but optrack has only %d ids; the last %u are all "
			"named " OVERFLOW_NAME ". Other formats keep every name",
			process->label, count, LAST_ID, count - LAST_ID + 1);
	return output_close(&map, true, error);
}

/* ---- Processes */

/* Its own, unless it has none, or an earlier image or a process on another host has taken that. */
static uint64_t choose_pid(struct writer *writer, const struct process *process)
{
	uint64_t pid = process->pid;

	while (!pid || !g_hash_table_add(writer->used_pids, GSIZE_TO_POINTER(pid)))
		pid = ++writer->spare_pid;
	return pid;
}

static bool write_process(struct writer *writer, const struct process *process, GError **error)
{
	writer->pid = choose_pid(writer, process);
	for (unsigned i = 0; i < process->locations->len; i++)
		if (!write_log(writer, process->locations->pdata[i], error))
			return false;
	if (!write_map(writer, process, error))
		return false;
	for (unsigned i = 0; i < writer->functions->len; i++)
		writer->ids[((const struct region *)writer->functions->pdata[i])->index] = 0;
	g_ptr_array_set_size(writer->functions, 0);
	return true;
}

/* Logs left from another run would be read as part of this one. */
static bool prepare_folder(const struct export_request *request, GError **error)
{
	if (g_mkdir_with_parents(request->path, 0777))
		return fail(error, "cannot make the folder %s: %s", request->path,
			    g_strerror(errno));

	g_auto(GStrv) names = folder_list(request->path);
	g_autoptr(GPtrArray) earlier = g_ptr_array_new_with_free_func(g_free);
	if (!names)
		return fail(error, "cannot read %s: %s", request->path, g_strerror(errno));
	for (char **name = names; *name; name++) {
		g_autofree char *path = g_build_filename(request->path, *name, NULL);

		if (!g_regex_match_simple("^optrack(\\.[0-9]+|-map)\\.[0-9]+$", *name, G_REGEX_RAW,
					  0))
			continue;
		if (!own_is(path))
			return fail(error, "%s was not exported by tracerun; choose another folder",
				    path);
		g_ptr_array_add(earlier, g_steal_pointer(&path));
	}
	if (earlier->len && !request->force)
		return fail(error, "%s already holds logs; choose another folder, or add --force",
			    request->path);
	for (guint i = 0; i < earlier->len; i++)
		if (!own_remove(earlier->pdata[i]))
			return fail(error, "cannot remove %s: %s", (char *)earlier->pdata[i],
				    g_strerror(errno));
	return true;
}

bool export_optrack(const struct export_request *request, GError **error)
{
	if (!prepare_folder(request, error))
		return false;

	const GPtrArray *processes = request->trace->processes;
	g_autoptr(GHashTable) used_pids = g_hash_table_new(NULL, NULL);
	g_autofree uint16_t *ids = g_new0(uint16_t, request->trace->regions->len);
	g_autoptr(GPtrArray) functions = g_ptr_array_new();
	struct writer writer = { request, window_progress(request), used_pids, .ids = ids,
				 .functions = functions };
	bool written = true;

	for (unsigned i = 0; written && i < processes->len; i++)
		if (selection_has(request->selection, processes->pdata[i]))
			written = write_process(&writer, processes->pdata[i], error);
	progress_finish(writer.bar);
	return written;
}
