/* Writes the spools of an MPI job that never ran, on hosts whose clocks are as wrong as asked.
 *
 * In each round, every rank calls a function, sends to the next rank and receives from the one
 * before. All ranks send at the same true moment, so the archive shows each clock's error. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
	CLUSTER_LATENCY_NS = 2000, /* No message is faster, and none five times as slow. */
	CLUSTER_ROUNDS_PER_ALLREDUCE = 10,
};

struct cluster_job {
	uint32_t ranks, ranks_per_host, rounds;
	double round_seconds; /* At least 100 microseconds. */
	/* Each host's clocks are wrong by its own share, from -1 to 1, of these: */
	double offset_seconds, drift;
	double wander_seconds; /* To and fro, once in the run. */
	bool no_collectives;   /* Then messages go only one way between two hosts. */
	uint32_t seed;
};

/* Into FOLDER/raw, which it makes. Rank N's spool is nodeHOST-PID-0.spool, with PID N + 1000. */
void cluster_generate(const char *folder, struct cluster_job job);
