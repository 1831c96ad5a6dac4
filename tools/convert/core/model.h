/* The job as the converter sees it: processes, each with a track per thread or coroutine. */
#pragma once

#include "tools/convert/core/request.h"
#include "tools/convert/core/timeline.h"
#include "tools/otf2/write/archive.h"
#include "tools/symbols/symbols.h"

enum {
#define RECORD_KINDS(name, ...) TRANSLATOR_##name,
#include "shim/interfaces.def"
	TRANSLATOR_COUNT
};

struct conversion {
	const struct convert_request *request;
	const struct ranks *ranks;
	struct archive *archive;
	struct registry *registry;
	struct symbols *symbols;
	/* The job's processes, which all converters list alike: by start time, and from prepare()
	 * on by location group. */
	GPtrArray *everyone;
	GPtrArray *processes;    /* Those of them that this converter converts. */
	GPtrArray *placeholders; /* Launchers and job starters, as processes that have no tracks. */
	uint32_t partial; /* Interfaces that lack events: paused, skipped, lost or overwritten. */
	uint64_t unix_ns; /* At time 0 of the archive. */
	struct clocks *clocks;
	OTF2_RmaWinRef windows; /* How many prepare() has numbered so far. */
	/* Set it if an event cannot be converted without later ones, which rules out a head start.
	 */
	bool needs_whole_job;
	void *state[TRANSLATOR_COUNT];
};

/* Of a process in the archive. */
struct property {
	const char *name; /* Interned. */
	char *text;       /* If NULL, the value is `number`. */
	uint64_t number;
};

/* One image of a process: an exec starts another. Other converters than its own know only its
 * outline: the members up to `wait_status`, with a header that ends after the program's name. */
struct process {
	struct conversion *conversion;
	uint32_t converter; /* The rank that converts it. */
	bool traced;
	const struct spool_header *header; /* All zero if it was not traced. */
	char *path;                        /* Of the spool, in the outline of a collector. */
	GArray *job_definitions;           /* Until they are passed on: see translator.h. */
	uint32_t track_count;              /* From prepare() on. */
	const char *host;
	uint32_t clock; /* Which of the job's it reads. */
	struct timeline timeline;
	OTF2_TimeStamp start, end;
	bool running; /* In a snapshot: it is, or may be. */
	bool unseen;  /* Whether it is cannot be told from this host. */

	/* A translator may set these in unify(). Ranked processes get the first location groups and
	 * locations, in rising order, so world ranks 0 to N-1 become ids 0 to N-1. */
	int64_t rank; /* Else -1. */
	char *name;   /* Owned. "MPI Rank N" or the command's name, if left NULL. */

	OTF2_LocationGroupRef group;
	OTF2_SystemTreeNodeRef node; /* From write_definitions() on. */
	struct process *creator;     /* The parent, or the image before an exec; or NULL. */
	struct process *successor;   /* The image after an exec, or NULL. */
	int wait_status;             /* As its parent saw it end, or -1. */

	struct spool *spool; /* NULL if it was not traced. */
	uint64_t end_ticks;
	uint64_t shaping_definitions; /* Those that do more than add: see translator.h. */
	GPtrArray *tracks;            /* The main thread's is first, and always there. */
	GHashTable *track_of_stream;
	char *ending;               /* Such as "exited with status 0". */
	bool cut_short;             /* It was killed, or is still running. */
	GPtrArray *notes;           /* See process_note(). */
	GPtrArray *notes_of_events; /* Those that tracks have made ahead of the job's end. */
	GArray *properties;
	struct catalogue *catalogue;
	void *state[TRANSLATOR_COUNT]; /* Each translator's own, as state[TRANSLATOR_name]. */
};

static inline OTF2_TimeStamp process_time(const struct process *process, uint64_t ticks)
{
	return timeline_time(&process->timeline, ticks);
}

/* The base name of the process's program, and its whole command line. */
const char *process_program(const struct process *process);
GStrv process_arguments(const struct process *process);

static inline bool process_is_own(const struct process *process)
{
	return process->converter == ranks_own(process->conversion->ranks);
}

/* Gives one of this converter's processes a property in the archive. */
void process_set_text(struct process *process, const char *name, const char *text);
void process_set_number(struct process *process, const char *name, uint64_t number);

/* Tells the user, in the summary and the report, what the trace lacks of this process. A sentence
 * is kept once, and only by the process's own converter. Any thread may call this. */
void process_note(struct process *process, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The track of the stream with that id, or NULL. */
struct track *process_track(const struct process *process, uint32_t stream);

/* For sorting an array of processes. */
int process_compare_starts(const void *left, const void *right);
