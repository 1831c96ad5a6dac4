/* A few of glibc's names have an old version that behaves differently, and a wrapper with no
 * version would take the calls of both. So their wrappers have versions too, from versions.map. */
#pragma once

#include "shim/real.h"

/* After a wrapper: gives it the name's current version. */
#define CURRENT_VERSION(name, version) __asm__(".symver " #name ", " #name "@@@" version)

/* Exports `function`, which must have SHIM_EXPORT, as an earlier version of `name`. */
#define EARLIER_VERSION(function, name, version) \
	__asm__(".symver " #function ", " #name "@" version)

/* The same as REAL(), for that version. */
#define REAL_VERSION(symbol, number)                                                           \
	({                                                                                     \
		static struct real_slot real_slot_ = { .name = #symbol, .version = (number) }; \
		(__typeof__(&symbol))real_address(&real_slot_);                                \
	})

/* Passes on the calls of x86-64's first version of `symbol` unrecorded. */
#define PASS_ON_FIRST_VERSION(symbol, parameters, arguments)                                  \
	SHIM_EXPORT int tracerun_first_##symbol parameters;                                   \
	SHIM_EXPORT int tracerun_first_##symbol parameters                                    \
	{                                                                                     \
		static struct real_slot slot = { .name = #symbol, .version = "GLIBC_2.2.5" }; \
                                                                                              \
		return ((int(*) parameters)real_address(&slot))arguments;                     \
	}                                                                                     \
	EARLIER_VERSION(tracerun_first_##symbol, symbol, "GLIBC_2.2.5")
