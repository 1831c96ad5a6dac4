/* Names the object that a call waits for or wakes. Whether processes share one is read from glibc's
 * own layout of it, which has not changed since 2.25. */
#pragma once

#include "shim/format/waits.h"
#include "shim/shim.h"

#include <pthread.h>
#include <semaphore.h>

SHIM_INLINE uint64_t object_at_address(const void *address, bool is_shared)
{
	return (uintptr_t)address | (is_shared ? OBJECT_IS_SHARED : 0);
}

SHIM_INLINE uint64_t object_of_condition(const void *condition)
{
	const unsigned *references = &((const pthread_cond_t *)condition)->__data.__wrefs;

	return object_at_address(condition, __atomic_load_n(references, __ATOMIC_RELAXED) & 1);
}

SHIM_INLINE uint64_t object_of_semaphore(const sem_t *semaphore)
{
	const struct {
		uint64_t value;
		int is_shared;
	} *layout = (const void *)semaphore;

	return object_at_address(semaphore, layout->is_shared);
}

SHIM_INLINE struct barrier_arrival arrival_at_barrier(const pthread_barrier_t *barrier)
{
	const struct {
		unsigned entered, round, threads, is_shared;
	} *layout = (const void *)barrier;

	return (struct barrier_arrival){ object_at_address(barrier, layout->is_shared),
					 layout->threads };
}

/* `kind` is EVENT_WAITS_FOR or EVENT_WAKES. Call it before the real function, after which the
 * object may be gone. */
SHIM_INLINE void object_put(struct span *span, unsigned kind, uint64_t object)
{
	span_put(span, kind, &object, sizeof object);
}

/* span_finish() for a call that may have given up. */
SHIM_INLINE void wait_finish(struct span *span, bool failed)
{
	span_returned(span);
	if (failed)
		span_put_word(span, EVENT_WAIT_FAILED, 0);
	span_leave(span);
}
