/* A picture of the run that stays within a fixed size: each thread's longest calls, what it was
 * doing in each slot of time, a share of the messages, and the critical path. */
#pragma once

#include "tools/analyse/profile/attribution.h"
#include "tools/analyse/profile/run.h"
#include "tools/match/messages.h"

struct timeline_slice {
	uint64_t begin, end;
	uint32_t owner; /* A call's place index, or a location on the critical path. */
	uint32_t depth;
};

/* Slices, of which only the longest are kept once there are too many. */
struct timeline_slices {
	GArray *kept;
	guint room;
	uint64_t shortest; /* Above 0 once any have been dropped. */
};

struct timeline_slot {
	float time[ACTIVITY_COUNT];
};

struct timeline_row {
	uint32_t location;
	struct timeline_slices calls;
	struct timeline_slices kernel; /* Their owners are among the kernel_names. */
	/* For each slot and each activity but COMPUTE, its share of the slot, from 0 to 255.
	 * NULL if no call was dropped. */
	GByteArray *shares;
};

struct timeline_message {
	uint64_t sent, received, bytes;
	uint32_t sender_row, receiver_row;
};

struct timeline {
	GArray *rows;          /* struct timeline_row */
	uint32_t omitted_rows; /* Selected threads for which there was no room. */
	uint64_t slots_begin, slot_length;
	struct timeline_slices critical;
	GArray *messages;         /* struct timeline_message */
	uint64_t message_step;    /* One message in so many is kept. */
	int *row_of_location;     /* Or -1. */
	GHashTable *kernel_names; /* From "GROUP: WHAT" to its number, from 1. */

	/* Private: */
	const struct run *run;
	const struct attribution *attribution;
	uint32_t slot_count;
	struct timeline_slot *slots;
	struct timeline_row *row;      /* Being read. */
	struct timeline_slice sampled; /* Samples in a row of one function; empty if none. */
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
void timeline_add_critical(struct timeline *timeline, struct moment moment);
