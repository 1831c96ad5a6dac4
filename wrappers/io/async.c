#include "wrappers/io/async.h"

#include "wrappers/io/descriptors.h"
#include "wrappers/io/unseen.h"

#include <aio.h>

enum {
	SLOT_BITS = 18, /* Four times what Linux allows in flight by default. */
	WINDOW = 16,    /* The slots in which an operation may lie. */
};

struct flight {
	const void *block;              /* NULL in a free slot. */
	uint32_t handle;                /* 0 if its issue was not recorded. */
	uint32_t issuer : 30, mode : 2; /* A stream, and an enum io_mode. */
	uint64_t size;
};

#define SLOTS ((1 << SLOT_BITS) + WINDOW)
#define TABLE_SIZE (SLOTS * sizeof(struct flight))

static struct flight *table;
static bool noted_handover, noted_unknown;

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

void async_issue_on(struct span *span, const void *block, struct io_begin operation)
{
	struct io_issue issue = { (uintptr_t)block, operation };

	if (operation.mode == IO_FLUSH)
		issue.operation.requested = issue.operation.offset = IO_UNKNOWN;
	remember((struct flight){ block, operation.handle, this_thread.stream->id, operation.mode,
				  operation.requested });
	span_put(span, EVENT_IO_ISSUE, &issue, sizeof issue);
}

void async_issue(struct span *span, const void *block, int fd, enum io_mode mode, uint64_t size,
		 uint64_t offset)
{
	uint32_t handle = span_recorded(span) ? descriptor_handle(span, fd, IO_LAYER_POSIX) : 0;

	async_issue_on(span, block, (struct io_begin){ handle, mode, size, offset });
}

static bool is_first_time(bool *noted)
{
	return !__atomic_load_n(noted, __ATOMIC_RELAXED) &&
	       !__atomic_exchange_n(noted, true, __ATOMIC_RELAXED);
}

static void put_finish(struct span *span, const struct flight *flight, int64_t result)
{
	struct io_finish finish = {
		.key = (uintptr_t)flight->block,
		.handle = flight->handle,
		.mode = flight->mode,
		.cancelled = result == -ECANCELED,
		.bytes = result < 0 || flight->mode == IO_FLUSH ? IO_UNKNOWN : (uint64_t)result,
		.issued_elsewhere = flight->issuer != this_thread.stream->id,
	};

	keep_if_counted(span);
	if (finish.issued_elsewhere && span_recorded(span) && is_first_time(&noted_handover))
		definition_put(DEFINE_IO_HANDED_OVER, "", 0, NULL, 0);
	span_put(span, EVENT_IO_FINISH, &finish, sizeof finish);
	if (result > 0)
		unseen_discount(0, flight->mode, result);
}

void async_finish(struct span *span, const void *block, int64_t result)
{
	struct flight flight;

	if (take(block, &flight))
		put_finish(span, &flight, result);
}

/* libc leaves the result in the block, which the program may since have cleared or overwritten.
 * Returns 0 if what is there cannot be believed. */
static int64_t result_left_in(const struct aiocb *block, const struct flight *flight)
{
	if (block->__error_code)
		return block->__error_code != EINPROGRESS && block->__return_value == -1
			       ? -block->__error_code
			       : 0;
	return (uint64_t)block->__return_value <= flight->size ? block->__return_value : 0;
}

static void note_unknown(const struct flight *flight)
{
	if (flight->handle && flight->mode != IO_FLUSH && is_first_time(&noted_unknown))
		definition_note("the results of some asynchronous operations were never seen, so "
				"their bytes are not known and not counted");
}

void async_abandon(const void *block)
{
	struct flight flight;

	if (take(block, &flight))
		note_unknown(&flight);
}

void async_finish_unasked(struct span *span, const void *block)
{
	struct flight flight;

	if (!take(block, &flight))
		return;

	int64_t result = result_left_in(block, &flight);
	if (result || flight.mode == IO_FLUSH)
		put_finish(span, &flight, result);
	else
		note_unknown(&flight);
}

void async_finish_all(void)
{
	static const struct call call = { "asynchronous I/O at exit", INTERFACE_IO, ROLE_FILE_IO };
	struct flight *slots = __atomic_load_n(&table, __ATOMIC_ACQUIRE);
	struct span span = { .state = SPAN_OFF };

	for (size_t i = 0; slots && i < SLOTS; i++) {
		struct flight flight = slots[i];
		struct aiocb copy = { 0 };

		if (!flight.block)
			continue;

		/* A block of libaio's, or what has taken a block's place, has another size there.
		 */
		bool intact = memory_read(&copy, flight.block, sizeof copy) &&
			      copy.aio_nbytes == flight.size;
		int64_t result = intact ? result_left_in(&copy, &flight) : 0;
		if (!result) {
			note_unknown(&flight);
			continue;
		}
		if (span.state == SPAN_OFF)
			span_enter(&span, &call, NULL);
		async_finish(&span, flight.block, result);
	}
	span_finish(&span);
}

/* A child inherits no operations. */
static void forget_parents_operations(void)
{
	if (table)
		memory_unmap(table, TABLE_SIZE);
	table = NULL;
	noted_handover = noted_unknown = false;
}
SHIM_HOOK(HOOK_PROCESS_START, forget_parents_operations);
