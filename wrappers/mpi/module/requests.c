#include "wrappers/mpi/module/requests.h"

#include <stdlib.h>

enum {
	SHARD_BITS = 6,
	SHARDS = 1 << SHARD_BITS,
	FIRST_BUCKETS = 16,
};

struct node {
	struct node *next;
	MPI_Request handle;
	const void *thread;
	uint64_t serial;
	struct request request;
};

/* A request with a handle of its own is in a bucket of that handle's shard, newest first. Those
 * that share a handle cannot be told apart: they wait in their thread's shard, and are taken to
 * complete in the order of their starts. */
struct shard {
	bool locked;
	uint32_t count, bucket_count;
	struct node **buckets;
	struct node *spare;
	struct node *queue, **queue_end;
} __attribute__((aligned(64)));

static struct shard shards[SHARDS];
static bool threaded;
static uint64_t next_serial;

void requests_expect_threads(void)
{
	threaded = true;
}

uint32_t requests_new_id(void)
{
	static uint32_t last;
	uint32_t id;

	do
		id = threaded ? __atomic_add_fetch(&last, 1, __ATOMIC_RELAXED) : ++last;
	while (!id);
	return id;
}

uint64_t requests_horizon(void)
{
	return __atomic_load_n(&next_serial, __ATOMIC_ACQUIRE);
}

static struct shard *lock(struct shard *shard)
{
	while (threaded && __atomic_test_and_set(&shard->locked, __ATOMIC_ACQUIRE))
		SYS(sched_yield);
	return shard;
}

static void unlock(struct shard *shard)
{
	__atomic_clear(&shard->locked, __ATOMIC_RELEASE);
}

static struct shard *shard_of(uintptr_t key)
{
	return &shards[handle_hash(key) >> (64 - SHARD_BITS)];
}

static struct node **bucket_of(const struct shard *shard, MPI_Request handle)
{
	return &shard->buckets[(handle_hash((uintptr_t)handle) >> 32) & (shard->bucket_count - 1)];
}

/* Without memory, the chains just get longer. */
__attribute__((noinline)) static void grow(struct shard *shard)
{
	struct shard old = *shard;
	uint32_t bucket_count = old.bucket_count ? 4 * old.bucket_count : FIRST_BUCKETS;
	struct node **buckets = calloc(bucket_count, sizeof *buckets);

	if (!buckets)
		return;
	shard->buckets = buckets;
	shard->bucket_count = bucket_count;
	for (uint32_t i = 0; i < old.bucket_count; i++) {
		for (struct node *node = old.buckets[i], *next; node; node = next) {
			struct node **end = bucket_of(shard, node->handle);

			while (*end)
				end = &(*end)->next;
			next = node->next;
			node->next = NULL;
			*end = node;
		}
	}
	free(old.buckets);
}

/* Where a node goes, or NULL if there is no room. */
static struct node **place_for(struct shard *shard, MPI_Request handle, bool shared, bool is_new)
{
	if (shared)
		return is_new && shard->queue ? shard->queue_end : &shard->queue;
	if (unlikely(shard->count >= shard->bucket_count))
		grow(shard);
	return shard->buckets ? bucket_of(shard, handle) : NULL;
}

/* Links a node for the caller to fill, and leaves its shard locked. NULL if there is no room. */
SHIM_INLINE struct request *insert(MPI_Request handle, bool is_new, struct shard **locked)
{
	bool shared = request_is_shared(handle);
	struct shard *shard = *locked =
		lock(shard_of(shared ? (uintptr_t)&this_thread : (uintptr_t)handle));
	struct node **place = place_for(shard, handle, shared, is_new);
	struct node *node = shard->spare ?: calloc(1, sizeof *node);

	if (unlikely(!place || !node)) {
		shard->spare = node;
		return NULL;
	}
	shard->spare = node->next;
	node->next = *place;
	node->handle = handle;
	node->thread = &this_thread;
	node->serial = threaded ? __atomic_add_fetch(&next_serial, 1, __ATOMIC_ACQ_REL) : 0;
	*place = node;
	shard->count += !shared;
	if (shared && !node->next)
		shard->queue_end = &node->next;
	return &node->request;
}

/* The fields are copied one by one: a wide load of what was just stored in pieces would stall. */
void requests_add(MPI_Request handle, enum request_kind kind, const union operation *operation,
		  bool persistent, bool recorded)
{
	struct shard *shard;
	struct request *request = insert(handle, true, &shard);

	if (likely(request)) {
		if (persistent || kind > REQUEST_RECEIVE)
			request->operation = *operation;
		request->operation.step.object = operation->step.object;
		request->kind = kind;
		request->operation.step.request = operation->step.request;
		request->persistent = persistent;
		request->active = !persistent;
		request->recorded = recorded;
	}
	unlock(shard);
}

void requests_restore(MPI_Request handle, const struct request *taken)
{
	struct shard *shard;
	struct request *request = insert(handle, false, &shard);

	if (request)
		*request = *taken;
	unlock(shard);
}

static void remove_node(struct shard *shard, struct node **place, struct request *request)
{
	struct node *node = *place;

	*request = node->request;
	*place = node->next;
	node->next = shard->spare;
	shard->spare = node;
}

/* `thread` may be NULL for any. */
static bool take_queued(struct shard *shard, MPI_Request handle, const void *thread,
			struct request *request)
{
	struct node **place = &lock(shard)->queue;

	while (*place && ((*place)->handle != handle || (thread && (*place)->thread != thread)))
		place = &(*place)->next;

	bool found = *place;

	if (found) {
		remove_node(shard, place, request);
		if (!*place)
			shard->queue_end = place;
	}
	unlock(shard);
	return found;
}

__attribute__((noinline)) static bool take_shared(MPI_Request handle, struct request *request)
{
	if (take_queued(shard_of((uintptr_t)&this_thread), handle, &this_thread, request))
		return true;
	for (struct shard *shard = shards; shard < shards + SHARDS; shard++)
		if (take_queued(shard, handle, NULL, request))
			return true;
	return false;
}

bool requests_take(MPI_Request handle, uint64_t horizon, struct request *request)
{
	if (request_is_shared(handle))
		return take_shared(handle, request);

	struct shard *shard = lock(shard_of((uintptr_t)handle));
	bool found = false;

	if (shard->count) {
		struct node **place = bucket_of(shard, handle);

		while (*place && ((*place)->handle != handle || (*place)->serial > horizon))
			place = &(*place)->next;
		found = *place;
		if (found) {
			remove_node(shard, place, request);
			shard->count--;
		}
	}
	unlock(shard);
	return found;
}
