/* Sorts any number of fixed-size records in flat memory, through one unlinked file in $TMPDIR.
 * This is how events of thousands of locations meet in time order without thousands of open files.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The first member of every record. Records with equal keys keep their order. */
struct sort_key {
	uint64_t major, minor;
};

struct sorter;

struct sorter *sorter_new(size_t record_bytes);
void sorter_free(struct sorter *sorter);

/* Copies `record`. Not allowed after sorter_next(). */
void sorter_add(struct sorter *sorter, const void *record);

/* The next record by key, valid until the next call; NULL at the end, or after a failure. */
const void *sorter_next(struct sorter *sorter);

/* Whether the file has worked so far. Ask after the last sorter_next(). */
bool sorter_check(const struct sorter *sorter, GError **error);
