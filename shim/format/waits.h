/* Records of what a call waits for, and of whom it wakes. Each lies inside that call. */
#pragma once

#include "shim/format/record.h"

enum waits_event {
	EVENT_WAIT_FAILED = KINDS_WAITS, /* It timed out, or found nothing. */
	EVENT_WAITS_FOR_LOCK,            /* Argument: a lock that was taken as the call began. */

	EVENT_WAITS_FOR = KIND_LONG | KINDS_WAITS, /* uint64_t object */
	EVENT_WAKES,                               /* uint64_t object */
	EVENT_MEETS_AT,                            /* struct barrier_arrival */
	/* uint64_t ticks. This one precedes its call: the thread has spent so long in polls that
	 * were only counted, and in the loop around them. */
	EVENT_POLLED,
};

/* An object is the address of a condition variable, semaphore, barrier or futex. It has this bit if
 * other processes may use it too. */
#define OBJECT_IS_SHARED (UINT64_C(1) << 63)

/* The calls that stand for Python's global interpreter lock, which is their object. */
#define CALL_GIL_WAIT "GIL wait"
#define CALL_GIL_RELEASE "GIL release"

struct barrier_arrival {
	uint64_t object;
	uint64_t threads; /* How many the barrier waits for. */
};
