/* What the wrappers of libgomp's entry points share. Every argument and result of those is an
 * integer or a pointer, so what a wrapper does not look at it passes on as a word. */
#pragma once

#include "wrappers/openmp/runtime.h"

typedef uintptr_t word;
typedef void body_function(void *data);

#define WORDS_0
#define WORDS_1 , word a
#define WORDS_2 WORDS_1, word b
#define WORDS_3 WORDS_2, word c
#define WORDS_4 WORDS_3, word d
#define WORDS_5 WORDS_4, word e
#define WORDS_6 WORDS_5, word f
#define WORDS_7 WORDS_6, word g
#define WORDS_8 WORDS_7, word h
#define WORDS_9 WORDS_8, word i
#define PASS_0
#define PASS_1 , a
#define PASS_2 PASS_1, b
#define PASS_3 PASS_2, c
#define PASS_4 PASS_3, d
#define PASS_5 PASS_4, e
#define PASS_6 PASS_5, f
#define PASS_7 PASS_6, g
#define PASS_8 PASS_7, h
#define PASS_9 PASS_8, i

/* Starts the definition of a wrapper. No header declares these names. */
#define ENTRY_POINT(type, name, parameters)         \
	static type name parameters;                \
	NAMED_WRAPPER(openmp_wrappers, name, name); \
	static type name parameters

#define ROUTED(route, name) ((__typeof__(&name))(route).function)

/* libomp has these entry points too. It is passed each call as a jump, so that it sees the
 * program's return address, and reports through OMPT. */
SHIM_INLINE bool gomp_records(const struct route *route)
{
	return !route->runtime->has_ompt;
}
