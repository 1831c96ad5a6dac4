/* What the files that look for findings share. */
#pragma once

#include "tools/analyse/findings/finding.h"
#include "tools/analyse/findings/results.h"

struct finder {
	const struct results *results;
	const struct run *run;
	GArray *findings;
	GPtrArray *phrases;
	uint64_t work_time; /* The run without MPI's start-up and shutdown, summed over threads. */
	uint64_t promised;  /* The savings so far. */
	GHashTable *blamed; /* The places and locks that some finding names. */
	uint64_t *promised_at; /* By place: the savings so far that come from its time. */
	uint64_t *explained;   /* By place: the waiting that the findings have a cause for. */
};

struct finder finder_begin(const struct results *results, GArray *findings);
void finder_end(struct finder *finder);

/* Whether `time` is a large enough share of the run to be worth the user's attention. */
bool finder_matters(const struct finder *finder, uint64_t time);

/* The same with a higher bar, for what any program spends some time on. */
bool finder_is_notable(const struct finder *finder, uint64_t time);

/* Whether `time` is enough of the critical path to be worth the user's attention. */
bool finder_is_critical(const struct finder *finder, uint64_t time);

static inline void finder_explain(struct finder *finder, const struct place *place,
				  uint64_t waiting)
{
	finder->explained[place->index] += waiting;
}

/* Adds `finding` with the given text. */
void finder_add(struct finder *finder, struct finding finding, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* Parts of sentences, with C++ names made short. They last as long as the finder, which takes over
 * `phrase`. */
const char *finder_keep(struct finder *finder, char *phrase);
const char *finder_say(struct finder *finder, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *finder_time(struct finder *finder, uint64_t time);
const char *finder_count(struct finder *finder, uint64_t count);
const char *finder_bytes(struct finder *finder, uint64_t bytes);
const char *finder_times(struct finder *finder, uint64_t count); /* "once", "12 times" */
const char *finder_saving(struct finder *finder, uint64_t time); /* "1.02 s (71%)" */
const char *finder_thread(struct finder *finder, uint32_t location);
const char *finder_function(struct finder *finder, const struct region *function); /* "f (a.c:4)" */
const char *finder_site(struct finder *finder, const char *site);
const char *finder_place(struct finder *finder,
			 const struct place *place); /* "read from f at a.c:4" */

/* "ranks 1-3", "threads 1,3" or the like, for rising locations, as uint32_t. */
const char *finder_threads(struct finder *finder, const GArray *locations);

/* Whether its site is just the call itself, for want of a caller. */
bool finder_is_own_site(const struct place *place);

/* The function that a site lies in. */
const char *finder_site_function(struct finder *finder, const char *site);
