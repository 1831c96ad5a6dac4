/* Compares the threads that run a suspect with their peers, and says which fix would suit it. */
#pragma once

#include "tools/analyse/causes/suspects.h"

enum remedy {
	REMEDY_NONE,
	REMEDY_LEVEL,    /* Some have more of it than their peers: it comes down to theirs. */
	REMEDY_SPREAD,   /* It is heavy on one, then on another: it is spread evenly. */
	REMEDY_SHARE,    /* An OpenMP team idles meanwhile: the team shares it. */
	REMEDY_UNLOCK,   /* It is done under a contended lock: it moves outside. */
	REMEDY_FREE_GIL, /* It holds the GIL that others wait for: nobody waits for that. */
	REMEDY_SPEED_UP, /* One thread alone has it, and others wait: it takes no time. */
	REMEDY_FEED_GPU, /* A GPU idles meanwhile: it takes no time. */
	REMEDY_GIVE_CPU, /* As REMEDY_LEVEL, but all that they have more of is preemption. */
};

static inline bool remedy_removes_all(enum remedy remedy)
{
	return remedy == REMEDY_SPEED_UP || remedy == REMEDY_FEED_GPU;
}

struct diagnosis {
	enum remedy remedy;
	double estimate; /* Of the saving, were no other path to become critical. */
	double total, critical;
	uint32_t culprit;     /* The location with the most of it. */
	double most, typical; /* The culprit's lane's time, and the median of its peers'. */
	uint32_t peers;       /* How many lanes could share it. */
	uint32_t heavy_lanes, heavy_processes; /* Those with clearly more than the median. */
};

struct examiner *examiner_new(const struct run *run, const struct mixes *mixes,
			      const struct dependencies *dependencies, uint64_t path_length);
void examiner_free(struct examiner *examiner);

/* Leaves out the portions, by index, that are `taken`. */
struct diagnosis examiner_diagnose(struct examiner *examiner, const struct suspect *suspect,
				   const bool *taken);

/* Of the latest diagnosis: the part of the suspect's time in a thread that the remedy removes, and
 * whether that thread is among the peers. */
double examiner_part_removed(const struct examiner *examiner, uint32_t location);
bool examiner_is_peer(const struct examiner *examiner, uint32_t location);
