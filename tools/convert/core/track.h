/* A track: one stream on its way to becoming one OTF2 location. */
#pragma once

#include "tools/convert/core/lookahead.h"
#include "tools/convert/core/model.h"

struct point_entry;
struct record;
struct spool_reader;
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
	bool started_by_mpi, started_by_driver;
	char *name; /* Owned. If it is NULL, a translator may set it up to end_track(). */
	OTF2_LocationRef location;
	OTF2_LocationType type;
	/* Of a GPU's stream, else NULL: the names of its context and, if known, its device. Owned.
	 */
	char *context, *device;
	OTF2_Paradigm paradigm;
	GArray *chunks;   /* struct chunk, in order. */
	GArray *counters; /* struct chunk */
	OTF2_TimeStamp first_record;
	OTF2_TimeStamp start; /* The same, but the main thread starts with its process. */

	/* While its events are converted. These pass from one round of a head start to the next. */
	OTF2_EvtWriter *writer;
	struct replay *replay;
	guint final_chunks; /* So many could no longer change, as the last round began. */
	OTF2_AttributeList *attributes; /* Empty; a record that is given it empties it again. */
	OTF2_AttributeList *leave_attributes; /* Go on the next Leave. */
	OTF2_TimeStamp now;                   /* Never falls. */
	struct stack *stack;
	bool in_gap; /* See track_begin_gap(). */
	/* If set, writes events from elsewhere up to `until`, before each record of that time. */
	void (*merge)(struct track *track, OTF2_TimeStamp until);
	/* If set, sees each record first, with the function that returns in it or undefined. */
	void (*watch)(struct track *track, const struct record *record, OTF2_RegionRef returning);
	/* If set, may add attributes to each wrapped call, or change its site, before it is
	 * entered. `ahead` stands just after its enter. */
	void (*before_call)(struct track *track, struct point_entry *call, struct lookahead *ahead);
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
