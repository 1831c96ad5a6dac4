/* A mix says what some of a thread's work consisted of. */
#pragma once

#include "tools/analyse/waits/locks.h"

struct mix {
	uint32_t location;
	const struct lock *lock;    /* That was held meanwhile, or NULL. */
	const struct place *before; /* The call that ended it, or NULL. */
	uint64_t total, critical;
};

/* One call path's part in one mix. */
struct portion {
	const struct call_node *node;
	uint32_t mix;
	float share, preempted; /* Both are parts of the mix's time. */
};

struct mixes {
	GArray *all, *portions;

	/* Private: those of the thread being read. */
	GHashTable *open;
};

struct mixes *mixes_new(void);
void mixes_free(struct mixes *mixes);

/* Time in one call path. */
struct piece {
	const struct call_node *node;
	uint64_t exact;              /* Measured. */
	uint64_t sampled, preempted; /* Put down to it by samples; and the part without a CPU. */
	uint64_t weight;             /* Of those samples. */
};

/* Finds or adds the mix that is like `wanted`: for `only` that node, or with NULL for any. */
struct open_mix *mixes_open(struct mixes *mixes, struct mix wanted, const struct call_node *only);
void mix_add_piece(struct open_mix *mix, const struct piece *piece);

/* Adds time in all, and returns the mix's index. What exceeds the exact time of its pieces is
 * shared by the weight of their samples or, if there are none, goes to `home`. */
uint32_t mixes_add_time(struct mixes *mixes, struct open_mix *mix, uint64_t time,
			const struct call_node *home);

/* Makes the portions of the thread's mixes. */
void mixes_end_thread(struct mixes *mixes);

static inline struct mix *mixes_at(const struct mixes *mixes, uint32_t index)
{
	return &g_array_index(mixes->all, struct mix, index);
}

static inline const struct portion *mixes_portion(const struct mixes *mixes, uint32_t index)
{
	return &g_array_index(mixes->portions, struct portion, index);
}

/* `locks` is what locks_share() has returned. */
void mixes_share(struct mixes *mixes, struct share *share, const GPtrArray *locks);
