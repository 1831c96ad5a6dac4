/* Finds the calls that make up each collective operation or barrier. All members of a group meet in
 * one order, so the Nth calls of all belong together. Memory follows the size of one meeting. */
#pragma once

#include "tools/base/ranks.h"
#include "tools/base/sorter.h"

/* The first member of every record. */
struct attendance {
	struct sort_key key; /* Set here. In a meeting, `minor` is N, from 0. */
	uint32_t group, member;
	uint64_t order;    /* Rises with the calls of one member. */
	bool begins_round; /* Members may have missed meetings before this one, which all attend. */
};

struct meetings;

/* With `ranks`, all calls of a member are added in one rank, and each meeting is handled in one. */
struct meetings *meetings_new(const struct ranks *ranks, size_t record_bytes);
void meetings_free(struct meetings *meetings);

/* Copies `record`. */
void meetings_add(struct meetings *meetings, struct attendance *record);

/* Gets the `count` records of a meeting, which may lack members. */
typedef void meeting_handler(void *records, guint count, void *data);

/* Works once, in all ranks together. Fails if a scratch file does. */
bool meetings_match(struct meetings *meetings, meeting_handler *handle, void *data, GError **error);
