/* The definitions that our wrappers hide. They are looked up at first use, straight in the loaded
 * objects: dlsym() would allocate, clear a pending dlerror() and miss RTLD_LOCAL libraries. */
#pragma once

#include "shim/api.h"

#include <stddef.h>

struct real_slot {
	void *address;
	const char *name;
	const char *version;    /* NULL for the current one. */
	struct real_slot *next; /* In the list of slots that a dlclose() may empty. */
	int listed;
};

/* The first definition of `name`, function or data, in an object loaded after libshim.so; or NULL.
 * Safe in a signal handler. */
void *real_find(const char *name) SHIM_API(real_find);

struct link_map;

/* The definition of `name` in that one object, or NULL. */
void *real_find_in(const struct link_map *map, const char *name);

/* The same, after the object whose dynamic section is at `dynamic`. */
void *real_find_after(const void *dynamic, const char *name) SHIM_API(real_find_after);

void *real_resolve(struct real_slot *slot) SHIM_API(real_resolve);

/* Empties the slots whose library is gone. */
void real_forget_unloaded(void);

/* How often that has been done: what is cached outside a slot is stale once this changes. */
extern unsigned real_unloads;

SHIM_INLINE void *real_address(struct real_slot *slot)
{
	void *address = __atomic_load_n(&slot->address, __ATOMIC_RELAXED);

	return likely(address) ? address : real_resolve(slot);
}

/* REAL(write)(fd, data, size). It is NULL while no loaded library defines the name. */
#define REAL(function) REAL_NAMED(function, #function)
#define REAL_NAMED(function, symbol)                                       \
	({                                                                 \
		static struct real_slot real_slot_ = { .name = (symbol) }; \
		(__typeof__(&function))real_address(&real_slot_);          \
	})
