#include "wrappers/heap/blocks.h"

#include "shim/shim.h"

enum {
	SHARD_BITS = 6
};

struct shard {
	bool locked;
	struct table blocks;
} __attribute__((aligned(64)));

static const struct table_shape shape = { sizeof(struct block), table_hash_key, 66, true };

static struct shard *shards;

bool blocks_reset(void)
{
	return (shards = memory_map(sizeof *shards << SHARD_BITS));
}

static struct shard *lock_shard(uintptr_t address)
{
	struct shard *shard = &shards[table_mix(address) % (1 << SHARD_BITS)];

	/* Sleeping, unlike yielding, also lets a holder of lower priority run. */
	for (int tries = 0; __atomic_test_and_set(&shard->locked, __ATOMIC_ACQUIRE); tries++)
		if (tries > 200)
			SYS(nanosleep, &(struct timespec){ .tv_nsec = 1000 }, NULL);
	return shard;
}

static void unlock_shard(struct shard *shard)
{
	__atomic_clear(&shard->locked, __ATOMIC_RELEASE);
}

bool blocks_add(struct block block, struct block *replaced)
{
	struct shard *shard = lock_shard(block.address);
	struct block *place = table_find(&shard->blocks, block.address, sizeof block);

	*replaced = place ? *place : (struct block){ 0 };
	if (place)
		*place = block;
	else
		place = table_add(&shard->blocks, &shape, &block);
	unlock_shard(shard);
	return place;
}

struct block blocks_remove(uintptr_t address)
{
	struct shard *shard = lock_shard(address);
	struct block *place = table_find(&shard->blocks, address, sizeof *place);
	struct block block = place ? *place : (struct block){ 0 };

	if (place)
		table_remove(&shard->blocks, &shape, place);
	unlock_shard(shard);
	return block;
}
