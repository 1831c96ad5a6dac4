/* How I/O wrappers are declared. Each has a C name of its own, because libc's headers redirect,
 * inline or define as macros many of the names that they take over. */
#pragma once

#include "shim/format/io.h"
#include "shim/shim.h"

#include <errno.h>
#include <sys/types.h>

/* Starts the definition of the wrapper that is exported as `name`. */
#define WRAPPER(type, name, parameters)                         \
	SHIM_EXPORT type wrap_##name parameters __asm__(#name); \
	SHIM_EXPORT type wrap_##name parameters

/* The function that it hides. */
#define NEXT(name) REAL_NAMED(wrap_##name, #name)

/* The call that a wrapper records: its name, then the other fields of a struct call. Checking and
 * internal entry points are shown under the name that the program's source used. */
#define CALL(shown, ...)                                                  \
	({                                                                \
		static const struct call call_ = { #shown, __VA_ARGS__ }; \
		&call_;                                                   \
	})
#define DATA_CALL(shown) CALL(shown, INTERFACE_IO, ROLE_FILE_IO)
#define METADATA_CALL(shown) CALL(shown, INTERFACE_IO, ROLE_FILE_IO_METADATA)

/* A wrapper that records only the call. */
#define PLAIN(call, type, name, parameters, arguments) \
	WRAPPER(type, name, parameters)                \
	{                                              \
		struct span span;                      \
                                                       \
		span_enter(&span, call, CALL_SITE);    \
		type result = NEXT(name) arguments;    \
		span_finish(&span);                    \
		return result;                         \
	}

/* Has a call of a throttled region recorded after all, from now on. */
SHIM_INLINE void keep_if_counted(struct span *span)
{
	if (unlikely(span->state == SPAN_COUNTED))
		span_keep(span, clock_ticks());
}
