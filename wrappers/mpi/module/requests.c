#include "wrappers/mpi/module/requests.h"

#include "wrappers/mpi/module/index.h"

#include <stdlib.h>

enum {
	SHARD_BITS = 6,
	SHARDS = 1 << SHARD_BITS,
};

struct node {
	struct index_entry by_handle;
	const MPI_Request *variable;
	const void *thread;
	union {
		uint64_t serial;
		struct node *next_spare;
	};
	bool repeated; /* Its handle was, so it is also in the index by variable and by thread. */
	struct request request;
	struct index_entry by_variable, by_thread;
};

struct shard {
	bool locked;
	struct index index;
	struct node *spare;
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

static struct shard *lock_shard(MPI_Request handle)
{
	struct shard *shard = &shards[table_mix((uintptr_t)handle) % SHARDS];

	while (threaded && __atomic_test_and_set(&shard->locked, __ATOMIC_ACQUIRE))
		SYS(sched_yield);
	return shard;
}

static void unlock(struct shard *shard)
{
	__atomic_clear(&shard->locked, __ATOMIC_RELEASE);
}

/* `detail` is a variable, a thread or NULL. */
static struct index_key key_of(MPI_Request handle, const void *detail)
{
	return (struct index_key){ (uintptr_t)handle, (uintptr_t)detail };
}

static struct node *node_of(struct index_entry *by_handle)
{
	return INDEX_OWNER(by_handle, struct node, by_handle);
}

/* ---- Adding */

__attribute__((noinline)) static void mark_repeated(struct shard *shard, MPI_Request handle,
						    struct node *node)
{
	if (node->repeated)
		return;
	node->repeated = true;
	index_add(&shard->index, &node->by_variable, key_of(handle, node->variable));
	index_add(&shard->index, &node->by_thread, key_of(handle, node->thread));
}

/* Links a node for the caller to fill. NULL if there is no room. */
SHIM_INLINE struct request *insert(struct shard *shard, const MPI_Request *variable)
{
	MPI_Request handle = *variable;
	struct node *node = shard->spare ?: calloc(1, sizeof *node);

	if (unlikely(!node))
		return NULL;
	shard->spare = node->next_spare;
	node->variable = variable;
	node->thread = &this_thread;
	node->serial = threaded ? __atomic_add_fetch(&next_serial, 1, __ATOMIC_ACQ_REL) : 0;
	node->repeated = false;

	struct node *oldest =
		node_of(index_add(&shard->index, &node->by_handle, key_of(handle, NULL)));

	if (unlikely(oldest != node)) {
		mark_repeated(shard, handle, oldest);
		mark_repeated(shard, handle, node);
	}
	return &node->request;
}

/* The fields are copied one by one: a wide load of what was just stored in pieces would stall. */
void requests_add(const MPI_Request *variable, enum request_kind kind,
		  const union operation *operation, bool persistent, bool recorded)
{
	struct shard *shard = lock_shard(*variable);
	struct request *request = insert(shard, variable);

	if (likely(request)) {
		if (persistent || kind > REQUEST_RECEIVE)
			request->operation = *operation;
		request->operation.step.object = operation->step.object;
		request->kind = kind;
		request->operation.step.request = operation->step.request;
		request->persistent = persistent;
		request->active = !persistent;
		request->recorded = recorded;
		if (kind == REQUEST_RECEIVE) {
			request->operation.message.peer = operation->message.peer;
			request->operation.message.tag = operation->message.tag;
		}
	}
	unlock(shard);
}

void requests_restore(const MPI_Request *variable, const struct request *taken)
{
	struct shard *shard = lock_shard(*variable);
	struct request *request = insert(shard, variable);

	if (request)
		*request = *taken;
	unlock(shard);
}

/* ---- Finding */

/* A request that has a status of its own, or that is started again, needs a handle of its own. */
static bool may_share_handle(const struct node *node)
{
	uint8_t kind = node->request.kind;

	return kind != REQUEST_RECEIVE && kind != REQUEST_ACCESS && !node->request.persistent;
}

/* The handle has been used again, so the older requests are over. */
static struct node *newest_within(struct index_entry *oldest, uint64_t horizon)
{
	struct index_entry *entry = oldest;

	do
		entry = entry->older;
	while (node_of(entry)->serial > horizon && entry != oldest);
	return node_of(entry)->serial > horizon ? NULL : node_of(entry);
}

__attribute__((noinline)) static struct node *
choose(struct shard *shard, struct index_entry *oldest, struct request_name name)
{
	if (!may_share_handle(node_of(oldest)) || !may_share_handle(node_of(oldest->older)))
		return newest_within(oldest, name.horizon);
	if (!name.variable)
		return NULL;

	struct index_entry *entry = index_oldest(&shard->index, key_of(name.handle, name.variable));

	if (entry)
		return INDEX_OWNER(entry->older, struct node, by_variable);
	entry = index_oldest(&shard->index, key_of(name.handle, &this_thread));
	return entry ? INDEX_OWNER(entry, struct node, by_thread) : node_of(oldest);
}

SHIM_INLINE struct node *find(struct shard *shard, struct request_name name)
{
	struct index_entry *oldest = index_oldest(&shard->index, key_of(name.handle, NULL));

	if (unlikely(!oldest))
		return NULL;
	if (unlikely(oldest->newer != oldest))
		return choose(shard, oldest, name);

	struct node *node = node_of(oldest);

	/* Beyond the horizon, it is what is left after another thread has mistaken ours for it. */
	return likely(node->serial <= name.horizon) || (node->repeated && may_share_handle(node))
		       ? node
		       : NULL;
}

__attribute__((noinline)) static void remove_repeated(struct shard *shard, struct node *node)
{
	index_remove(&shard->index, &node->by_variable);
	index_remove(&shard->index, &node->by_thread);
}

SHIM_INLINE void remove_node(struct shard *shard, struct node *node)
{
	index_remove(&shard->index, &node->by_handle);
	if (unlikely(node->repeated))
		remove_repeated(shard, node);
	node->next_spare = shard->spare;
	shard->spare = node;
}

bool requests_find(struct request_name name, enum request_fate fate, struct request *request)
{
	struct shard *shard = lock_shard(name.handle);
	struct node *node = find(shard, name);

	if (likely(node)) {
		*request = node->request;
		if (fate == FATE_REMOVED || (fate == FATE_COMPLETED && !request->persistent))
			remove_node(shard, node);
		else if (fate != FATE_UNCHANGED)
			node->request.active = false;
	}
	unlock(shard);
	return node;
}
