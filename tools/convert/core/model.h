/* The job as the converter sees it: processes, each with a track per thread or coroutine. */
#pragma once

#include "shim/format.h"
#include "tools/otf2/write/archive.h"
#include "tools/symbols/symbols.h"

enum {
#define TRANSLATOR(name) TRANSLATOR_##name,
#include "tools/convert/core/translators.def"
#undef TRANSLATOR
	TRANSLATOR_COUNT
};

struct conversion {
	const struct convert_request *request;
	struct archive *archive;
	struct registry *registry;
	struct symbols *symbols;
	GPtrArray *processes;    /* By start time; from prepare() on, by location group. */
	GPtrArray *placeholders; /* Launchers and job starters, as processes that have no tracks. */
	uint32_t partial; /* Interfaces that lack events: paused, skipped, lost or overwritten. */
	uint64_t unix_ns; /* At time 0 of the archive. */
	struct clocks *clocks;
	/* For a translator to set if its track hooks give out ids that are not the registry's. */
	bool has_late_ids;
	uint32_t helpers; /* Other ranks that converted some of the tracks. */
	void *state[TRANSLATOR_COUNT];
};

/* Turns a process's ticks into the archive's nanoseconds. */
struct timeline {
	uint64_t origin_ticks;
	OTF2_TimeStamp origin;
	uint64_t scale;                            /* Nanoseconds per 2^32 ticks. */
	const struct clock_correction *correction; /* NULL if the job has one clock. */
};

/* One image of a process: an exec starts another. */
struct process {
	struct conversion *conversion;
	struct spool *spool;               /* NULL for one that was not traced. */
	const struct spool_header *header; /* All zero for one that was not traced. */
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
	GPtrArray *tracks;           /* The main thread's is first, and always there. */
	GHashTable *track_of_stream;
	char *ending;     /* Such as "exited with status 0". */
	bool cut_short;   /* It was killed, or is still running. */
	GPtrArray *notes; /* See process_note(). */
	struct catalogue *catalogue;
	void *state[TRANSLATOR_COUNT]; /* Each translator's own, as state[TRANSLATOR_name]. */
};

/* In clocks/clocks.c. */
OTF2_TimeStamp clocks_correct(const struct clock_correction *correction, uint64_t time);

static inline OTF2_TimeStamp timeline_time(const struct timeline *timeline, uint64_t ticks)
{
	uint64_t elapsed = ticks < timeline->origin_ticks ? 0 : ticks - timeline->origin_ticks;
	uint64_t time = (uint64_t)((unsigned __int128)elapsed * timeline->scale >> 32);

	if (G_UNLIKELY(timeline->correction))
		return clocks_correct(timeline->correction, time);
	return timeline->origin + time;
}

static inline OTF2_TimeStamp process_time(const struct process *process, uint64_t ticks)
{
	return timeline_time(&process->timeline, ticks);
}

/* Takes `spool`, which may be NULL. */
struct process *process_new(struct conversion *conversion, struct spool *spool);
void process_free(struct process *process);

/* The base name of the process's program, and its whole command line. */
const char *process_program(const struct process *process);
GStrv process_arguments(const struct process *process);

/* Adds a process with one empty track, to stand for a rank that left no spool. */
struct process *conversion_add_untraced(struct conversion *conversion);

/* Tells the user, in the summary and the report, what the trace lacks of this process. A sentence
 * is kept once. Any thread may call this. */
void process_note(struct process *process, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The track of the stream with that id, or NULL. */
struct track *process_track(const struct process *process, uint32_t stream);

/* The symbol at `place`. Any thread may call this. */
struct source_place process_describe(const struct process *process, place_t place,
				     enum source_detail detail);
