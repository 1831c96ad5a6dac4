/* What is kept of one run to compare it with others. It owes nothing to the trace. Parts are known
 * by their names, since lines move between two versions of a program. */
#pragma once

#include "tools/analyse/runs/workers.h"

enum cost_kind {
	COST_FUNCTION, /* One of the program's, with the libraries and the I/O beneath it. */
	COST_CALL,     /* Of MPI or a threading runtime. */
	COST_NO_CPU,
	COST_WAIT,
};

struct cost {
	char *name, *site;
	enum cost_kind kind;
	const char *wait_key, *wait_title; /* For COST_WAIT. */
	uint64_t total;                    /* Over all threads. */
	uint64_t critical, count;
	bool is_sampled;
};

struct digest {
	char *path, *program; /* The second is "" if the trace does not name it. */
	char *crowding;       /* Or NULL. */
	uint32_t ranks;
	struct workers workers;
	uint64_t whole;   /* From the first event to the last, */
	uint64_t elapsed; /* and without MPI's start-up and shutdown. */
	uint64_t sample_period;
	/* POP's efficiencies, whose product is the parallel one. NaN where the trace cannot tell.
	 */
	double load_balance, serialisation, transfer;
	GPtrArray *costs, *waits; /* struct cost */
	GHashTable *by_name;      /* Of both. */
};

/* From ANALYSE_ALL. */
struct digest *digest_new(const struct analysis *analysis);
void digest_free(struct digest *digest);

/* The one with the name of `like`, or else one that is all 0. */
const struct cost *digest_find(const struct digest *digest, const struct cost *like);

static inline double digest_parallel_efficiency(const struct digest *digest)
{
	return digest->load_balance * digest->serialisation * digest->transfer;
}

/* Whether nothing shows them to be runs of different programs. */
bool digests_are_of_one_program(const struct digest *one, const struct digest *other);
