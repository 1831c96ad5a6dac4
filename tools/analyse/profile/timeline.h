/* A picture of the run that stays within a fixed size: each thread's longest calls and waits, its
 * samples, what it was doing in each slot of time, the messages, and the critical path. What the
 * selection cuts keeps its true times. */
#pragma once

#include "tools/analyse/profile/attribution.h"
#include "tools/analyse/profile/run.h"
#include "tools/analyse/profile/slice_list.h"
#include "tools/match/messages.h"

enum {
	TIMELINE_DEPTHS = 40,
	TIMELINE_NEVER_RETURNED = 1 << 8, /* In a call's detail, beside its depth. */
	TIMELINE_SHARES = ACTIVITY_COUNT,
};

struct timeline_row {
	uint32_t location;
	struct slice_list calls;   /* By place index. */
	struct slice_list samples; /* By node id. Each ends as it was taken, and is as long as it
				  stands for. */
	struct slice_list waits;   /* By the row that was waited for, with the enum wait_kind. */
	struct slice_list kernel;  /* By number in `kernel_names`. */
	/* For each slot and each activity, its share of the slot, from 0 to 255. Only a row beside
	 * the threads has COMPUTE here; for a thread, that is the rest. */
	GByteArray *shares;
};

/* In place of a communicator: the arrow is a launch on a GPU. */
#define TIMELINE_LAUNCH UINT32_MAX

struct timeline_message {
	uint64_t sent, received, bytes;
	uint32_t sender_row, receiver_row, tag, communicator;
};

struct timeline {
	GArray *rows;          /* struct timeline_row */
	uint32_t omitted_rows; /* Selected threads for which there was no room. */
	bool has_deeper_calls;
	uint64_t slots_begin, slot_length;
	uint32_t slot_count;
	struct slice_list critical; /* By row. */
	GArray *messages;           /* struct timeline_message */
	uint64_t message_step;      /* One message in so many is kept. */
	int *row_of_location;       /* Or -1. */
	GHashTable *kernel_names;   /* From "GROUP: WHAT" to its number, from 1. */

	/* Private: */
	const struct run *run;
	const struct attribution *attribution;
	struct timeline_slot *slots;
	struct timeline_row *row; /* Being read. */
	enum activity activity;
	uint64_t clock, messages_seen;
	uint64_t sample_clock, set_aside; /* The attribution's, at the latest sample. */
};

struct timeline *timeline_new(const struct run *run, const struct attribution *attribution);
void timeline_free(struct timeline *timeline);

/* Takes every event, after the profile has. */
void timeline_add(struct timeline *timeline, const struct event *event);
void timeline_end_thread(struct timeline *timeline);

/* `name` must outlive the timeline. */
void timeline_add_kernel(struct timeline *timeline, const struct location *location,
			 const char *name, uint64_t begin, uint64_t end);
void timeline_add_message(struct timeline *timeline, const struct message *message);
void timeline_add_launch(struct timeline *timeline, uint32_t host, uint64_t launched,
			 uint32_t stream, uint64_t began);
void timeline_add_wait(struct timeline *timeline, struct moment wait, uint32_t cause,
		       unsigned kind);
void timeline_add_critical(struct timeline *timeline, struct moment moment);

/* Keeps about half of what there is much of. */
void timeline_halve(struct timeline *timeline);
