/* Counts the places where the trace lacks something. */
#pragma once

#include "tools/analyse/profile/run.h"
#include "tools/analyse/profile/share.h"

struct gaps {
	uint64_t unwound, cut_off; /* Calls whose end is inferred. */
	uint64_t pauses;
};

/* Needs no ENTER, and of the LEAVEs only the inferred. */
void gaps_add(struct gaps *gaps, const struct run *run, const struct event *event);

void gaps_share(struct gaps *gaps, struct share *share);
