/* Plays the run's steps again with some work changed, and sees when it would end.
 *
 * A call goes on at the later of its own entry and what it depends on, and then takes as long as it
 * did. Messages, and the order in which threads took a lock, stay as they were. */
#pragma once

#include "tools/analyse/causes/critical_path.h"
#include "tools/analyse/causes/reliefs.h"

enum {
	MOST_SCENARIOS = 16 /* And changes. */
};

struct change {
	float *removed;  /* By mix: the part of its time that goes. */
	bool *is_sharer; /* Unless NULL, by location: those who do that work instead, evenly. */
	uint32_t sharers;
	const struct lock *lock; /* Unless NULL, nobody waits for it any more. */
	bool frees_gil;          /* Nor for the GIL, in any process. */
};

struct scenario {
	uint32_t changes;     /* A bit for each. */
	uint64_t least_stall; /* Unless 0, `reliefs` are listed, and this much is a stall. */
	uint32_t culprit;     /* Then, the location that their instances should be waits for. */

	/* Results: */
	uint64_t saving;
	uint64_t usual_relief; /* Of a wait, weighted by length. */
	GPtrArray *reliefs;    /* struct relief, for the caller to unref; or NULL. */
};

bool replay(const struct run *run, const struct mixes *mixes, const struct critical_path *path,
	    const struct change *changes, struct scenario *scenarios, guint count, GError **error);
