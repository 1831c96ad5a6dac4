/* Python's global interpreter lock. It is made of two mutexes and two condition variables, whose
 * calls would flood a trace. In their place go each wait for it, and each release that ends one. */
#pragma once

#include "wrappers/python/interpreter.h"

#include <pthread.h>

/* What the calling thread has to do with it. */
extern SHIM_THREAD_LOCAL enum gil_use {
	GIL_NEVER_TAKEN,
	GIL_HELD,
	GIL_RELEASED
} gil_use;

/* The interpreter's state has no other mutex or condition variable. */
SHIM_INLINE bool gil_has_part(const void *address)
{
	return unlikely((uintptr_t)address - interpreter.runtime < interpreter.runtime_size);
}

/* These make the real call. `until` may be NULL. */
int gil_lock_mutex(pthread_mutex_t *mutex);
int gil_unlock_mutex(pthread_mutex_t *mutex);
int gil_signal(pthread_cond_t *condition, const void *site);
int gil_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *until,
	     const void *site);
