/* The table that gives each point its id and says whether it is recorded, counted or excluded. A
 * point is a region as it is reached from one call site. The table is read without locks, and
 * changed under the process's lock. */
#pragma once

#include "shim/format.h"
#include "shim/table.h"

enum point_treatment {
	POINT_RECORDED,
	POINT_COUNTED,
	POINT_EXCLUDED,
	POINT_FOR_SCRIPT, /* Recorded, as the point for the line of a script that leads to it. */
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

/* As a site: the entry holds only the id of its region. */
#define SITE_OF_REGION ((const void *)1)

/* The slots of a struct table. While no event may take the fast path, they are an empty one's. */
extern uintptr_t point_table SHIM_API(point_table);

SHIM_INLINE uint64_t point_hash(const void *region, const void *site)
{
	return table_hash((uintptr_t)region + 2 * (uintptr_t)site);
}

SHIM_INLINE struct point *point_search(uintptr_t slots, const void *region, const void *site)
{
	for (struct point *point = table_home(slots, point_hash(region, site), sizeof *point);;
	     point++) {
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

/* The same, whether or not the fast path is open. */
struct point *point_table_find(const void *region, const void *site);

/* Returns the copy, or NULL for lack of memory. */
struct point *point_table_add(struct point point);

/* The point after `previous`, or with NULL the first; NULL at the end. */
struct point *point_table_next(const struct point *previous);

/* Opens or closes the fast path. */
void point_table_expose(bool exposed);

/* Drops the points that lie in a module that was unloaded. */
void point_table_forget(uintptr_t start, uintptr_t end);

void point_set_treatment(struct point *point, enum point_treatment treatment, bool function);
