/* What the trace lacks, and the calls that never returned. */
#pragma once

#include "tools/analyse/analysis.h"

struct unfinished_call {
	const struct place *place;
	struct moment moment;
};

struct gaps {
	GArray *unfinished; /* struct unfinished_call: each thread's innermost, if it has one. */

	/* Private: */
	struct analysis *analysis;
	uint64_t unwound, cut_off, pauses;
};

struct gaps *gaps_new(struct analysis *analysis);
void gaps_free(struct gaps *gaps);

/* Needs no ENTER, and of the LEAVEs only the inferred. */
void gaps_add(struct gaps *gaps, const struct event *event);

/* Sentences for the user, once the analysis is complete. The caller unrefs the list. */
GPtrArray *gaps_describe(const struct gaps *gaps);
