#include "wrappers/sampling/affinity.h"

#include "shim/format/observations.h"

enum {
	SAMPLES_PER_LOOK = 64,
	MOST_CPUS = 4096,
};

static SHIM_THREAD_LOCAL struct {
	unsigned samples;
	uint64_t hash;
} own;

static void forget_parents_affinity(void)
{
	own.samples = own.hash = 0;
}
SHIM_HOOK(HOOK_PROCESS_START, forget_parents_affinity);

void affinity_record(struct stream *stream, uint64_t time)
{
	/* MPI binds a rank as it starts, and before that tries each core for a moment. */
	if (own.samples++ > SAMPLES_PER_LOOK && own.samples % SAMPLES_PER_LOOK)
		return;

	uint64_t mask[MOST_CPUS / 64] = { 0 };
	long size = SYS(sched_getaffinity, 0, sizeof mask, mask);
	if (size <= 0)
		return;
	while (size > (long)sizeof *mask && !mask[size / sizeof *mask - 1])
		size -= sizeof *mask;

	uint64_t hash = table_hash_bytes(mask, size);
	if (hash == own.hash)
		return;
	stream_put(stream, EVENT_CPUS, mask, size, time);
	own.hash = hash;
	own.samples = 0;
}
