/* Records who holds a lock, of pthreads or of OpenMP. `kind` is that interface's record. */
#pragma once

#include "wrappers/pthread/lock_identity.h"

enum {
	WATCHED_AFTER_CONTENTION = 1000
};

enum hold {
	HOLD_EXCLUSIVE,
	HOLD_AGAIN, /* A recursive mutex that this thread already has. */
	HOLD_SHARED,
};

/* The lock is now held, and the span's time is when that happened. */
SHIM_INLINE void hold_begin_of(enum lock_type type, struct span *span, unsigned kind,
			       const volatile void *address, enum hold hold, bool contended)
{
	struct lock_use use = { type, hold == HOLD_SHARED, contended };
	struct lock *lock =
		span->state != SPAN_OFF ? lock_of((void *)address, span->point, use) : NULL;

	if (unlikely(!lock))
		return;

	uint64_t *count = &lock->definition->acquisitions;
	uint64_t order = hold == HOLD_SHARED  ? __atomic_add_fetch(count, 1, __ATOMIC_RELAXED)
			 : hold == HOLD_AGAIN ? *count
					      : ++*count;

	if (contended)
		lock->watch_until = order + WATCHED_AFTER_CONTENTION;
	if (span->state == SPAN_COUNTED &&
	    (order <= lock->watch_until || (hold == HOLD_AGAIN && lock->recorded_holds)))
		span_keep(span, clock_ticks());
	if (!span_recorded(span))
		return;

	struct lock_acquire acquire = { lock->id, (uint32_t)order };
	if (hold == HOLD_SHARED)
		__atomic_add_fetch(&lock->recorded_holds, 1, __ATOMIC_RELAXED);
	else
		lock->recorded_holds = hold == HOLD_AGAIN ? lock->recorded_holds + 1 : 1;
	span_put(span, kind, &acquire, sizeof acquire);
}

/* The lock is about to be released. If its acquisition was recorded, so must this be. */
SHIM_INLINE void hold_end_of(enum lock_type type, struct span *span, unsigned kind,
			     const volatile void *address, bool maybe_shared)
{
	struct lock *lock = span->state != SPAN_OFF ? lock_find((const void *)address) : NULL;

	if (!lock)
		return;
	/* A thread that waits in another process cannot ask this one to record its holds. */
	if (type != LOCK_UNMARKED && unlikely(lock->between_processes) &&
	    lock_has_waiters((const void *)address, type))
		lock->watch_until = lock->definition->acquisitions + WATCHED_AFTER_CONTENTION;
	if (!__atomic_load_n(&lock->recorded_holds, __ATOMIC_RELAXED))
		return;
	/* Which of several readers was recorded is not known, so all are until a writer comes. */
	if (!maybe_shared)
		lock->recorded_holds--;
	if (span->state == SPAN_COUNTED)
		span_keep(span, clock_ticks());
	span_put_word(span, kind, lock->id);
}

/* For a lock that is not glibc's. */
#define hold_begin(...) hold_begin_of(LOCK_UNMARKED, __VA_ARGS__)
#define hold_end(...) hold_end_of(LOCK_UNMARKED, __VA_ARGS__)
