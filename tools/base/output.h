/* The file that a report or an export writes. A regular file gets its name only once it is
 * complete. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define OUTPUT_TO_STDOUT "-"

struct output {
	FILE *file;
	char *path;
	char *draft; /* NULL when writing straight to stdout, a pipe or a device. */
	uint64_t bytes;
	_Atomic int
		failure; /* The errno of the first failed write, after which nothing is written. */
};

enum {
	OUTPUT_START_SIZE = 4096
};

/* Whether `path` is named like a file of an archive, and so is no place for other output. */
bool output_is_named_like_archive(const char *path);

/* `path` may be OUTPUT_TO_STDOUT. Whatever file is there will be replaced, unless it is named like
 * part of a trace. */
bool output_open(struct output *output, const char *path, GError **error);

/* For a name that tracerun chose, and not the user: whether it is free, or a regular file whose
 * start, as text, is like what would be written there. */
bool output_may_replace(const char *path, bool (*is_like_ours)(const char *start, const void *),
			const void *data);

void output_write(struct output *output, const void *bytes, size_t count);

/* Keeps the file if the caller says that it is `complete` and every write has worked, and returns
 * whether it did. An incomplete one leaves `error` alone. */
bool output_close(struct output *output, bool complete, GError **error);
