#include "wrappers/io/async.h"

#include "wrappers/io/descriptors.h"
#include "wrappers/io/unseen.h"

enum {
	SLOT_BITS = 18, /* Four times what Linux allows in flight by default. */
	WINDOW = 16,    /* The slots in which an operation may lie. */
};

struct flight {
	const void *block; /* NULL in a free slot. */
	uint32_t handle;   /* 0 if its issue was not recorded. */
	uint32_t mode;
};

#define TABLE_SIZE (((1 << SLOT_BITS) + WINDOW) * sizeof(struct flight))

static struct flight *table;

static struct flight *window_of(const void *block)
{
	struct flight *slots = __atomic_load_n(&table, __ATOMIC_ACQUIRE);
	uint64_t hash = (uintptr_t)block * UINT64_C(0x9e3779b97f4a7c15);

	return slots ? slots + (hash >> (64 - SLOT_BITS)) : NULL;
}

static void make_table(void)
{
	struct flight *slots = memory_map(TABLE_SIZE), *none = NULL;

	if (slots && !__atomic_compare_exchange_n(&table, &none, slots, false, __ATOMIC_RELEASE,
						  __ATOMIC_RELAXED))
		memory_unmap(slots, TABLE_SIZE);
}

static bool swap_block(struct flight *slot, const void *expected, const void *block)
{
	return __atomic_load_n(&slot->block, __ATOMIC_RELAXED) == expected &&
	       __atomic_compare_exchange_n(&slot->block, &expected, block, false, __ATOMIC_ACQ_REL,
					   __ATOMIC_RELAXED);
}

/* A window fills only with operations whose end the program never asks about: one makes way. */
static void remember(struct flight flight)
{
	if (!window_of(flight.block))
		make_table();

	struct flight *window = window_of(flight.block);
	int free = 0;

	if (!window)
		return;
	while (free < WINDOW && !swap_block(&window[free], NULL, flight.block))
		free++;
	window[free % WINDOW] = flight;
}

static bool take(const void *block, struct flight *flight)
{
	struct flight *window = block ? window_of(block) : NULL;

	for (int i = 0; window && i < WINDOW; i++) {
		*flight = window[i];
		if (flight->block == block && swap_block(&window[i], block, NULL))
			return true;
	}
	return false;
}

void async_issue(struct span *span, const void *block, int fd, enum io_mode mode, uint64_t size,
		 uint64_t offset)
{
	uint32_t handle = span_recorded(span) ? descriptor_handle(span, fd, IO_LAYER_POSIX) : 0;
	struct io_issue issue = { (uintptr_t)block, { handle, mode, size, offset } };

	if (mode == IO_FLUSH)
		issue.operation.requested = issue.operation.offset = IO_UNKNOWN;
	remember((struct flight){ block, handle, mode });
	span_put(span, EVENT_IO_ISSUE, &issue, sizeof issue);
}

void async_finish(struct span *span, const void *block, int64_t result)
{
	struct flight flight;

	if (!take(block, &flight))
		return;

	struct io_finish finish = {
		.key = (uintptr_t)block,
		.handle = flight.handle,
		.mode = flight.mode,
		.cancelled = result == -ECANCELED,
		.bytes = result < 0 || flight.mode == IO_FLUSH ? IO_UNKNOWN : (uint64_t)result,
	};
	keep_if_counted(span);
	span_put(span, EVENT_IO_FINISH, &finish, sizeof finish);
	if (result > 0)
		unseen_discount(0, flight.mode, result);
}

/* A child inherits no operations. */
static void forget_parents_operations(void)
{
	if (table)
		memory_unmap(table, TABLE_SIZE);
	table = NULL;
}
SHIM_HOOK(HOOK_PROCESS_START, forget_parents_operations);
