#include "tools/import/optrack_log.h"

#include "tools/import/optrack_map.h"

#include <errno.h>
#include <inttypes.h>

enum {
	RECORDS_PER_PROGRESS = 65536
};

struct optrack_log *optrack_log_new(const char *path)
{
	struct optrack_log *log = g_new0(struct optrack_log, 1);
	g_autofree char *name = g_path_get_basename(path);

	log->path = g_strdup(path);
	log->remarks = g_ptr_array_new_with_free_func(g_free);
	if (sscanf(name, OPTRACK_LOG_PREFIX "%" SCNu64 ".%" SCNu64, &log->pid, &log->session) != 2)
		log->pid = 0;
	return log;
}

void optrack_log_free(struct optrack_log *log)
{
	g_ptr_array_unref(log->remarks);
	g_free(log->path);
	g_free(log);
}

void optrack_log_remark(struct optrack_log *log, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_ptr_array_add(log->remarks, g_strdup_vprintf(format, args));
	va_end(args);
}

bool optrack_log_fault(struct optrack_log *log, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_ptr_array_add(log->remarks, g_strdup_vprintf(format, args));
	va_end(args);
	log->faulty = true;
	return false;
}

static bool unreadable(struct optrack_log *log)
{
	return optrack_log_fault(log, "cannot be read: %s", g_strerror(errno));
}

static bool read_header_part(struct optrack_log *log, size_t from, size_t to)
{
	if (fread((char *)&log->header + from, to - from, 1, log->file) == 1)
		return true;
	if (ferror(log->file))
		return unreadable(log);
	return optrack_log_fault(log, "is too short for a log's header, and is left out");
}

bool optrack_log_start(struct optrack_log *log, FILE *file)
{
	const struct optrack_header *header = &log->header;

	log->file = file;
	if (!file)
		return unreadable(log);
	if (!read_header_part(log, 0, OPTRACK_HEADER_BYTES_V2))
		return false;
	if (header->version != 2 && header->version != 3)
		return optrack_log_fault(
			log,
			"has the unknown log version %u, and is left out; versions "
			"2 and 3 in this machine's byte order can be read",
			header->version);
	if (header->version == 3 && !read_header_part(log, OPTRACK_HEADER_BYTES_V2, sizeof *header))
		return false;
	if (header->session_kind > OPTRACK_INTERNAL)
		return optrack_log_fault(log, "has the unknown session kind %u, and is left out",
					 header->session_kind);
	if (!header->ticks_per_microsecond)
		return optrack_log_fault(log, "has a clock rate of 0, and is left out");
	return true;
}

bool optrack_log_next(struct optrack_log *log, struct optrack_event *event)
{
	struct optrack_record record;
	size_t bytes = fread_unlocked(&record, 1, sizeof record, log->file);

	if (bytes < sizeof record) {
		if (ferror(log->file))
			unreadable(log);
		else if (bytes)
			optrack_log_fault(log,
					  "ends in a partial record of %zu bytes; the %" PRIu64
					  " whole records before it are kept",
					  bytes, log->records);
		return false;
	}

	unsigned __int128 ns =
		(unsigned __int128)record.ticks * 1000 / log->header.ticks_per_microsecond;
	*event = (struct optrack_event){ MIN(ns, INT64_MAX), record.function, record.type,
					 optrack_map_name(log->map, record.function) };
	log->unnamed += !event->name;
	if (++log->records % RECORDS_PER_PROGRESS == 0)
		progress_add(log->progress, RECORDS_PER_PROGRESS * sizeof record);
	return true;
}

void optrack_log_finish(struct optrack_log *log)
{
	if (log->unnamed && log->unnamed == log->records)
		optrack_log_fault(
			log,
			"has no function that is in its map; give the map of the same run with -m");
	else if (log->unnamed)
		optrack_log_remark(log,
				   "has %" PRIu64 " records of functions that the map lacks; is "
				   "the map from the same run?",
				   log->unnamed);
	g_clear_pointer(&log->file, fclose);
}

const char *optrack_log_kind(const struct optrack_log *log)
{
	return log->header.session_kind == OPTRACK_INTERNAL ? "internal" : "external";
}
