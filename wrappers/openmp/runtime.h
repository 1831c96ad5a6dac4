/* Finds the OpenMP runtime that a caller would have reached untraced. A process may hold several,
 * since Python packages each bring their own, and a call that went to the wrong one would change
 * the program's results. Any thread may call in; the loader's lock is never taken. */
#pragma once

#include "shim/shim.h"

struct link_map;

enum {
	MOST_ENTRIES = 128
};

/* One wrapped name. */
struct entry {
	const char *name;
	unsigned index; /* From 1, given at first use. */
};

/* Never freed. */
struct runtime {
	const struct link_map *map; /* NULL stands for stubs: a name's first definition serves. */
	const void *landmark;       /* Tells it from another that is loaded later. */
	bool has_ompt;              /* libomp and its kin, which report their constructs. */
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

/* `site` is a return address, or the BODY_SITE() of a function that the caller passed. */
struct route runtime_route(struct entry *entry, const void *site);

/* The same `code`, for the return address that OMPT gives. That may be NULL. */
const void *runtime_code(const void *site);

void *runtime_function(struct runtime *runtime, struct entry *entry);

#define ENTRY(symbol)                                             \
	({                                                        \
		static struct entry entry_ = { .name = #symbol }; \
		&entry_;                                          \
	})
