/* Points: a region as it is reached from one call site. A table that is read without locks gives
 * each its id and says whether it is recorded, counted or excluded. */
#pragma once

#include "shim/stream.h"

/* A wrapped call. Its address identifies it, so it must live as long as the process. */
struct call {
	const char *name;
	uint16_t interface;      /* enum interface */
	uint8_t role;            /* enum role */
	uint8_t flags;           /* enum call_flag */
	const char *description; /* Or NULL. */
};

enum point_treatment {
	POINT_RECORDED,
	POINT_COUNTED,
	POINT_EXCLUDED,
};

struct point {
	const void *region; /* A function or a struct call; NULL in a free entry. */
	const void *site;
	uint64_t enter_word; /* With no time. 0 unless the fast path may record it. */
	uint32_t id;
	uint8_t treatment;
	uint8_t fast_treatment; /* POINT_RECORDED here leaves the decision to the slow path. */
	uint8_t counter_page, counter_index;
};

/* The table's address, with the shift that turns a hash into an index in its low bits. While no
 * event may take the fast path, it is an empty table. */
extern uintptr_t point_table SHIM_API(point_table);

SHIM_INLINE struct point *point_home(uintptr_t table, const void *region, const void *site)
{
	uint64_t hash = ((uintptr_t)region + 2 * (uintptr_t)site) * UINT64_C(0x9e3779b97f4a7c15);

	return (struct point *)(table & ~(uintptr_t)63) + (hash >> (table & 63));
}

/* Probing never wraps: the table ends in free entries. */
SHIM_INLINE struct point *point_search(uintptr_t table, const void *region, const void *site)
{
	for (struct point *point = point_home(table, region, site);; point++) {
		const void *found = __atomic_load_n(&point->region, __ATOMIC_ACQUIRE);

		if (likely(found == region) && likely(point->site == site))
			return point;
		if (!found)
			return NULL;
	}
}

/* The fast path's look-up. NULL sends the caller to the slow path. */
SHIM_INLINE const struct point *point_find(const void *region, const void *site)
{
	return point_search(__atomic_load_n(&point_table, __ATOMIC_ACQUIRE), region, site);
}

/* These define the point if need be. They return NULL, having counted a loss, if that fails. */
const struct point *point_of_function(const void *function, const void *site, const void *hook);
const struct point *point_of_call(const struct call *call, const void *site);

/* Starts with an empty table in a new process. */
void points_reset(void);

/* Opens or closes the fast path. Under the process's lock, as are the two below. */
void points_expose(bool exposed);

/* Drops the points that lie in a module that was unloaded. */
void points_forget(uintptr_t start, uintptr_t end);

/* Has the points of newly throttled regions counted. */
void points_apply_throttle(void);
