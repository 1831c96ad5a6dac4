/* Reading one WiredTiger log, record by record. A log serves one thread at a time. */
#pragma once

#include "tools/base/optrack_format.h"
#include "tools/base/progress.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

struct optrack_log {
	char *path;
	uint64_t pid, session; /* From the file's name; `pid` is 0 if that is not WiredTiger's. */
	const GPtrArray *map;  /* Borrowed, and shared by the logs of one process. */
	struct progress *progress;

	FILE *file;
	struct optrack_header header;
	uint64_t records;
	uint64_t unnamed; /* Records whose function the map lacks. */

	GPtrArray *remarks; /* Sentences for the user, each to follow the log's name. */
	bool faulty;        /* Some of the log could not be used. */
};

struct optrack_event {
	uint64_t ns;
	uint16_t function, type;
	const char *name; /* NULL if the map has none. */
};

struct optrack_log *optrack_log_new(const char *path);
void optrack_log_free(struct optrack_log *log);

/* Takes `file`, which may be NULL with errno set, and reads the header. A failure is a fault. */
bool optrack_log_start(struct optrack_log *log, FILE *file);

/* Returns false at the end. A partial last record or a failed read is a fault. */
bool optrack_log_next(struct optrack_log *log, struct optrack_event *event);

/* Closes the file, if it is open. */
void optrack_log_finish(struct optrack_log *log);

/* "internal" or "external" */
const char *optrack_log_kind(const struct optrack_log *log);

void optrack_log_remark(struct optrack_log *log, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A remark that makes the import's exit status 1. Returns false. */
bool optrack_log_fault(struct optrack_log *log, const char *format, ...) G_GNUC_PRINTF(2, 3);
