/* Whether the function behind a wrapper is glibc's, or another library has taken its name. */
#pragma once

#include "shim/shim.h"

enum origin {
	ORIGIN_UNKNOWN,
	ORIGIN_GLIBC,
	ORIGIN_OTHER
};

enum origin origin_of(const void *function);

/* `known` keeps the answer. */
SHIM_INLINE bool is_glibcs(enum origin *known, const void *function)
{
	enum origin origin = __atomic_load_n(known, __ATOMIC_RELAXED);

	if (unlikely(!origin))
		__atomic_store_n(known, origin = origin_of(function), __ATOMIC_RELAXED);
	return likely(origin == ORIGIN_GLIBC);
}
