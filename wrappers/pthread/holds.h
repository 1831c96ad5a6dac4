/* Records who holds a lock, of pthreads or of OpenMP. `kind` is that interface's record. */
#pragma once

#include "wrappers/pthread/lock_table.h"

enum {
	WATCHED_AFTER_CONTENTION = 1000
};

enum hold {
	HOLD_UNTRACKED, /* Shared between processes, where our order would mean nothing. */
	HOLD_EXCLUSIVE,
	HOLD_AGAIN, /* A recursive mutex that this thread already has. */
	HOLD_SHARED,
};

/* The lock is now held, and the span's time is when that happened. */
SHIM_INLINE void hold_begin(struct span *span, unsigned kind, const volatile void *address,
			    enum hold hold, bool contended)
{
	const struct lock *lock = span->state != SPAN_OFF && hold != HOLD_UNTRACKED
					  ? lock_of((const void *)address)
					  : NULL;

	if (unlikely(!lock))
		return;

	uint64_t *count = &lock->definition->acquisitions;
	uint64_t order = hold == HOLD_SHARED  ? __atomic_add_fetch(count, 1, __ATOMIC_RELAXED)
			 : hold == HOLD_AGAIN ? *count
					      : ++*count;

	if (contended)
		lock->state->watch_until = order + WATCHED_AFTER_CONTENTION;
	if (span->state == SPAN_COUNTED && (order <= lock->state->watch_until ||
					    (hold == HOLD_AGAIN && lock->state->recorded_holds)))
		span_keep(span, clock_ticks());
	if (!span_recorded(span))
		return;

	struct lock_acquire acquire = { lock->id, (uint32_t)order };
	if (hold == HOLD_SHARED)
		__atomic_add_fetch(&lock->state->recorded_holds, 1, __ATOMIC_RELAXED);
	else
		lock->state->recorded_holds =
			hold == HOLD_AGAIN ? lock->state->recorded_holds + 1 : 1;
	span_put(span, kind, &acquire, sizeof acquire);
}

/* The lock is about to be released. If its acquisition was recorded, so must this be. */
SHIM_INLINE void hold_end(struct span *span, unsigned kind, const volatile void *address,
			  bool maybe_shared)
{
	const struct lock *lock = span->state != SPAN_OFF ? lock_find((const void *)address) : NULL;

	if (!lock || !__atomic_load_n(&lock->state->recorded_holds, __ATOMIC_RELAXED))
		return;
	/* Which of several readers was recorded is not known, so all are until a writer comes. */
	if (!maybe_shared)
		lock->state->recorded_holds--;
	if (span->state == SPAN_COUNTED)
		span_keep(span, clock_ticks());
	span_put_word(span, kind, lock->id);
}
