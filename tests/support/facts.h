/* What an OTF2 archive holds and which rules it breaks, read with the stock reader alone, so that
 * tests do not judge tracerun by its own code. Texts that the queries return are never freed. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct facts_process {
	uint32_t id;
	const char *name;
	struct facts_process *parent; /* Or NULL. */
	long rank;                    /* In MPI_COMM_WORLD, or -1. */
	GHashTable *properties;       /* See facts_property(). */
	GPtrArray *locations;
};

struct facts_location {
	uint64_t id;
	const char *name;
	struct facts_process *process;
	bool is_thread; /* As opposed to a location of metrics. */
	uint64_t events;
	GHashTable *properties; /* See facts_property(). */
	GHashTable *calls;      /* See facts_tally(). */
	/* Its first 64 KiB of calls, such as "main{work{read write} fail^}". A name ends in ^ where
	 * the call was unwound, and in ! where it was cut off; after the brace if it has one. */
	GString *timeline;
};

struct facts {
	GPtrArray *processes, *locations; /* In the order of their definitions. */
	unsigned ranks;
	uint64_t events;
	double seconds;
	GHashTable *properties; /* The archive's own, such as "OTF2::MPI_COMMUNICATION_COMPLETE". */

	/* Tallies, by name: see facts_tally(). */
	GHashTable *calls;         /* Enters, by region. */
	GHashTable *counted_calls; /* Calls that were only counted, by region. */
	GHashTable *call_sites;    /* Enters, by "REGION from CALL SITE". */
	GHashTable *samples;       /* By innermost region. */
	GHashTable *records;       /* By OTF2's name for the kind, such as "ThreadAcquireLock". */
	GHashTable *metrics;       /* Values written, by metric member. */
	GHashTable *broken;        /* Breaches, by rule. */

	GHashTable *files, *channels, *metric_peaks; /* Behind the queries below. */
	GStringChunk *texts;
};

struct facts_bytes {
	uint64_t read, written;
};

struct facts_messages {
	uint64_t count, bytes;
};

/* Reads a trace's folder or anchor file. An archive that cannot be read is a broken rule. */
struct facts *facts_read(const char *trace);
void facts_free(struct facts *facts);

/* Reads a trace, and fails the test if it breaks a rule. */
struct facts *must_be_sound(const char *trace);
/* The same for a job that was cut short, whose messages and collectives may lack a partner. */
struct facts *must_be_sound_if_unfinished(const char *trace);

/* The broken rules, a line each, or "". */
const char *facts_broken_rules(struct facts *facts, bool allow_unfinished);

/* The sum of a tally's entries that match a glob. "f" also matches the C++ name "f(int)". */
uint64_t facts_tally(GHashTable *tally, const char *glob);
#define facts_calls(facts, glob) facts_tally((facts)->calls, glob)
#define facts_records(facts, glob) facts_tally((facts)->records, glob)

/* The bytes moved by the files whose path or base name matches a glob; a handle without a file
 * goes by its own name. facts_io() leaves out MPI-IO, whose bytes pass through POSIX too. */
struct facts_bytes facts_io(const struct facts *facts, const char *glob);
/* The same for one paradigm: "POSIX", "ISOC" or "MPI-IO". */
struct facts_bytes facts_io_by(const struct facts *facts, const char *paradigm, const char *glob);

/* Point-to-point messages sent between two world ranks, either of which may be FACTS_ANY. */
#define FACTS_ANY (-1)
struct facts_messages facts_messages(const struct facts *facts, long sender, long receiver);

/* The largest value that a metric member took, or 0. */
double facts_metric_peak(const struct facts *facts, const char *name);

/* A property's value as text, several values a line each, or "". */
const char *facts_property(GHashTable *properties, const char *name);
/* The same over all processes. */
const char *facts_process_property(struct facts *facts, const char *name);

/* The process or location at a position, which fails the test if there is none. */
struct facts_process *facts_process(const struct facts *facts, unsigned index);
struct facts_location *facts_location(const struct facts *facts, unsigned index);
#define facts_timeline(facts, index) (facts_location(facts, index)->timeline->str)
