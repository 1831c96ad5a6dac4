/* The OpenMP runtime that a call was bound to. A process may hold several, since Python packages
 * each bring their own, and a call that went to the wrong one would change the program's results.
 * Any thread may call in; the loader's lock is never taken. */
#pragma once

#include "shim/shim.h"

enum {
	MOST_ENTRIES = 16
};

/* A function of the runtimes that the wrappers call for their own ends. */
struct entry {
	const char *name;
	unsigned index; /* From 1, given at first use. */
};

/* Never freed. */
struct runtime {
	uintptr_t start, end; /* Its library. */
	const void *landmark; /* Tells it from another that is loaded there later. */
	unsigned unloads;     /* It was still loaded when real_unloads had this value. */
	bool has_ompt;        /* libomp and its kin, which report their constructs. */
	struct runtime *next;
	void *functions[MOST_ENTRIES];
};

/* Where one call goes. */
struct route {
	void *function;
	struct runtime *runtime;
	const void *code; /* The call, or the body that ended in it. */
	bool internal;    /* The runtime is calling itself. */
};

#define BODY_SITE(body) ((const char *)(body) + 1)

/* The first thing that a wrapper calls. `site` is a return address, or the BODY_SITE() of a
 * function that the caller passed. */
struct route runtime_route(const void *site);

/* The same `code`, for the return address that OMPT gives. That may be NULL. */
const void *runtime_code(const void *site);

void *runtime_function(struct runtime *runtime, struct entry *entry);

#define ENTRY(symbol)                                             \
	({                                                        \
		static struct entry entry_ = { .name = #symbol }; \
		&entry_;                                          \
	})
