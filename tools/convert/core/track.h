/* A track: one stream on its way to becoming one OTF2 location, with its stack of open regions. */
#pragma once

#include "tools/convert/core/model.h"

struct record;
struct track;

/* Completes what a call began (an I/O operation, a collective) when its end was never recorded. */
struct unfinished {
	void (*complete)(struct track *track, const struct unfinished *unfinished);
	uint64_t data[4];
};

struct track {
	struct process *process;
	uint32_t stream; /* Its id in the spool; 0 for a main thread that recorded nothing. */
	enum stream_kind kind;
	uint32_t thread_id;
	bool started_by_mpi;
	char *name; /* Owned. If it is NULL, a translator may set it up to end_track(). */
	OTF2_LocationRef location;
	OTF2_LocationType type;
	GArray *chunks;   /* struct chunk, in order. */
	GArray *counters; /* struct chunk */
	OTF2_TimeStamp first_record;
	OTF2_TimeStamp start; /* The same, but the main thread starts with its process. */

	/* While its events are converted. */
	OTF2_EvtWriter *writer;
	OTF2_AttributeList *attributes; /* Empty; a record that is given it empties it again. */
	OTF2_AttributeList *leave_attributes; /* Go on the next Leave. */
	OTF2_TimeStamp now;                   /* Never falls. */
	struct stack *stack;
	bool in_gap; /* See track_begin_gap(). */
	/* If set, writes events from elsewhere up to `until`, before each record of that time. */
	void (*merge)(struct track *track, OTF2_TimeStamp until);
	/* If set, sees each record first, with the function that returns in it or undefined. */
	void (*watch)(struct track *track, const struct record *record, OTF2_RegionRef returning);
	void *state[TRANSLATOR_COUNT]; /* Each translator's own, as state[TRANSLATOR_name]. */

	/* Afterwards. */
	uint64_t events;
	bool ended;            /* Before its process did. */
	GArray *counted;       /* struct counted_calls */
	OTF2_RegionRef inside; /* The innermost region that was cut off, or undefined. */
	OTF2_StringRef inside_site;
	OTF2_RegionRef inside_function; /* The instrumented function around it, or undefined. */
};

struct counted_calls {
	OTF2_RegionRef region;
	uint64_t calls;
};

struct track *track_new(struct process *process, enum stream_kind kind);
void track_free(struct track *track);

/* The number of open regions. Message and I/O records belong inside one. */
size_t track_depth(const struct track *track);

/* Opens a region that has no record of its own, at `track->now`. */
void track_enter(struct track *track, OTF2_RegionRef region);

/* Closes the innermost open `region` and, marked as inferred, those inside it. Does nothing if it
 * is not open. */
void track_leave(struct track *track, OTF2_RegionRef region);

/* Closes regions, marked as inferred, until `depth` are open. */
void track_unwind(struct track *track, size_t depth);

/* The same, marked as cut off: the process or the recording ended in them. */
void track_cut_off(struct track *track, size_t depth);

/* The same with no mark, for regions that are known to have ended now. */
void track_close(struct track *track, size_t depth);

/* Marks the time from now on as not recorded, up to the track's next record or its end. `cause` is
 * an enum gap_cause. */
void track_begin_gap(struct track *track, uint8_t cause);
void track_end_gap(struct track *track);

/* Tells the region that is open at `depth` from any other that ever is. */
uint64_t track_frame_serial(const struct track *track, size_t depth);

/* The region that is open at `depth`, which is at most track_depth(). Undefined at 0. */
OTF2_RegionRef track_frame_region(const struct track *track, size_t depth);

/* Has `unfinished` completed just before the innermost open region closes, unless it is taken back
 * first. A region holds one: an earlier one is completed now. Returns false if none is open. */
bool track_expect(struct track *track, struct unfinished unfinished);

/* Takes back what the innermost open region expects, if it is for `complete`. The result is valid
 * until the next call on the track. NULL means that the beginning was not recorded. */
const struct unfinished *track_take_expected(struct track *track,
					     void (*complete)(struct track *,
							      const struct unfinished *));
