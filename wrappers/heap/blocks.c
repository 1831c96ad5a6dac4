#include "wrappers/heap/blocks.h"

#include "shim/shim.h"
#include "wrappers/stacks/memo.h"

enum {
	SHARD_BITS = 6,
	FIRST_CAPACITY = 128,
};

/* A table with open addressing. */
struct shard {
	bool locked;
	size_t count, capacity;
	struct block *blocks;
} __attribute__((aligned(64)));

static struct shard *shards;

bool blocks_reset(void)
{
	return (shards = memory_map(sizeof *shards << SHARD_BITS));
}

static struct shard *lock_shard(uintptr_t address)
{
	struct shard *shard = &shards[memo_hash(address) >> (64 - SHARD_BITS)];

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

static size_t home(const struct shard *shard, uintptr_t address)
{
	return memo_hash(address) & (shard->capacity - 1);
}

static size_t after(const struct shard *shard, size_t index)
{
	return (index + 1) & (shard->capacity - 1);
}

/* The index of `address`, or of the free place where it belongs. */
static size_t search(const struct shard *shard, uintptr_t address)
{
	size_t index = home(shard, address);

	while (shard->blocks[index].address && shard->blocks[index].address != address)
		index = after(shard, index);
	return index;
}

static bool grow(struct shard *shard)
{
	struct shard larger = { .capacity = 2 * shard->capacity ?: FIRST_CAPACITY };

	if (!(larger.blocks = memory_map(larger.capacity * sizeof *larger.blocks)))
		return false;
	for (size_t i = 0; i < shard->capacity; i++)
		if (shard->blocks[i].address)
			larger.blocks[search(&larger, shard->blocks[i].address)] = shard->blocks[i];
	memory_unmap(shard->blocks, shard->capacity * sizeof *shard->blocks);
	shard->blocks = larger.blocks;
	shard->capacity = larger.capacity;
	return true;
}

bool blocks_add(struct block block, struct block *replaced)
{
	struct shard *shard = lock_shard(block.address);
	bool has_room = 3 * shard->count < 2 * shard->capacity || grow(shard);

	if (has_room) {
		struct block *place = &shard->blocks[search(shard, block.address)];

		*replaced = *place;
		*place = block;
		shard->count += !replaced->address;
	}
	unlock_shard(shard);
	return has_room;
}

/* Moves back the blocks that had to pass over `hole`. */
static void close_hole(struct shard *shard, size_t hole)
{
	size_t mask = shard->capacity - 1;

	for (size_t i = after(shard, hole); shard->blocks[i].address; i = after(shard, i)) {
		if (((i - home(shard, shard->blocks[i].address)) & mask) >= ((i - hole) & mask)) {
			shard->blocks[hole] = shard->blocks[i];
			hole = i;
		}
	}
	shard->blocks[hole] = (struct block){ 0 };
	shard->count--;
}

struct block blocks_remove(uintptr_t address)
{
	struct shard *shard = lock_shard(address);
	struct block block = { 0 };

	if (shard->count) {
		size_t index = search(shard, address);

		block = shard->blocks[index];
		if (block.address)
			close_hole(shard, index);
	}
	unlock_shard(shard);
	return block;
}
