/* The tracerun processes that share one piece of work under a job starter. Rank 0 leads.
 *
 * Every function takes NULL for a process that works alone. Unless it says otherwise, all ranks
 * must call it, in the same order and from their main threads. */
#pragma once

#include "tools/base/packet.h"
#include "tools/base/ranks_driver.h"

struct ranks {
	const struct ranks_driver *driver;
	uint32_t own, count, on_this_host;
};

static inline uint32_t ranks_own(const struct ranks *ranks)
{
	return ranks ? ranks->own : 0;
}

static inline uint32_t ranks_count(const struct ranks *ranks)
{
	return ranks ? ranks->count : 1;
}

static inline bool ranks_lead(const struct ranks *ranks)
{
	return ranks_own(ranks) == 0;
}

/* How many threads this process should run. It involves no other rank. */
unsigned ranks_threads(const struct ranks *ranks);

/* The bits that any rank has set. */
uint64_t ranks_combine(const struct ranks *ranks, uint64_t bits);

/* Whether it holds in all ranks. */
bool ranks_all(const struct ranks *ranks, bool holds);

/* Packs a value of rank `from`, or unpacks it in another: see packet.h. */
typedef void ranks_carrier(struct packet *packet, uint32_t from, void *data);

/* These run `carry` in the sender and in each receiver. Senders take turns, in rising order. */
void ranks_broadcast(const struct ranks *ranks, uint32_t from, ranks_carrier *carry, void *data);
void ranks_share(const struct ranks *ranks, ranks_carrier *carry, void *data);
void ranks_gather(const struct ranks *ranks, ranks_carrier *carry, void *data);

/* If any rank has a text, gives one to all. */
void ranks_share_problem(const struct ranks *ranks, char **problem);

/* Fails in all ranks if any has an `own` error. */
bool ranks_succeed(const struct ranks *ranks, const GError *own, GError **error);

/* These involve only the ranks that they name. */
void ranks_send(const struct ranks *ranks, uint32_t to, const struct packet *packet);
struct packet *ranks_receive(const struct ranks *ranks, uint32_t from);
struct packet *ranks_swap(const struct ranks *ranks, uint32_t to, const struct packet *packet,
			  uint32_t from);
