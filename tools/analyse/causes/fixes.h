/* Chooses the few changes to the program that are most likely to shorten the run. No two of them
 * change the same work. */
#pragma once

#include "tools/analyse/causes/diagnosis.h"
#include "tools/analyse/causes/replay.h"
#include "tools/analyse/waits/waits.h"

enum {
	MOST_FIXES = MOST_SCENARIOS / 2
};

struct fix {
	struct diagnosis diagnosis;
	const struct region *function; /* As in struct suspect. */
	const struct place *place;
	/* What has most of the culprit's time there, if that is not the function itself: a function
	 * beneath it, or a wrapped call. Either may be NULL. */
	const struct region *inner_function;
	const struct place *inner_call;
	const struct region *caller; /* That does next to nothing but call it, or NULL. */

	struct change change;
	struct change if_spread; /* For REMEDY_LEVEL; else its `removed` is NULL. */
	uint64_t most_saving;    /* As far as something that the replay does not know limits it. */

	/* Set by causes_find(): */
	uint64_t saving, saving_if_spread;
	uint64_t least_stall; /* See struct scenario. */
	GPtrArray *reliefs;   /* struct relief, the largest first. */
};

/* Of struct fix, each with an estimate of at least `least_saving`. */
GPtrArray *fixes_choose(const struct run *run, const struct mixes *mixes, const struct locks *locks,
			const struct waits *waits, uint64_t path_length, uint64_t least_saving);
