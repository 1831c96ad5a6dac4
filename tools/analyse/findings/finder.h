/* What the files that look for findings share. */
#pragma once

#include "tools/analyse/findings/findings.h"

struct finder {
	const struct analysis *analysis;
	GArray *findings;
	GPtrArray *phrases;
	uint64_t work_time; /* The run without MPI's start-up and shutdown, summed over threads. */
	GHashTable *blamed; /* The regions that some finding names as a cause. */
};

/* Whether `time` is a large enough share of the run to be worth the user's attention. */
bool finder_matters(const struct finder *finder, uint64_t time);

/* The same with a higher bar, for what any program spends some time on. */
bool finder_is_notable(const struct finder *finder, uint64_t time);

/* Adds `finding`, with a copy of its site and with the given text. */
void finder_add(struct finder *finder, struct finding finding, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* Parts of sentences. They last as long as the finder, which takes over `phrase`. */
const char *finder_keep(struct finder *finder, char *phrase);
const char *finder_time(struct finder *finder, uint64_t time);
const char *finder_times(struct finder *finder, uint64_t count); /* "once", "12 times" */
const char *finder_thread(struct finder *finder, uint32_t location);
const char *finder_place(struct finder *finder, const struct place *place);

/* waiting.c */
void find_waiting(struct finder *finder);
/* hangs.c */
void find_hangs(struct finder *finder);
/* costs.c */
void find_costs(struct finder *finder);
