#include "shim/point_table.h"

#include "shim/process.h"

static const struct point no_points[2] __attribute__((aligned(64)));
#define NO_SLOTS ((uintptr_t)no_points + 63)

uintptr_t point_table = NO_SLOTS;

static struct table table;
static bool exposed;

static uintptr_t own_slots(void)
{
	return __atomic_load_n(&table.slots, __ATOMIC_ACQUIRE) ?: NO_SLOTS;
}

void point_table_expose(bool now_exposed)
{
	exposed = now_exposed;
	__atomic_store_n(&point_table, exposed ? own_slots() : NO_SLOTS, __ATOMIC_RELEASE);
}

static void forget_points(void)
{
	table = (struct table){ 0 };
	point_table_expose(false);
}
SHIM_HOOK(HOOK_RECORDER_RESET, forget_points);

struct point *point_table_find(const void *region, const void *site)
{
	return point_search(own_slots(), region, site);
}

static uint64_t hash_entry(const void *entry)
{
	const struct point *point = entry;

	return point_hash(point->region, point->site);
}

struct point *point_table_add(struct point point)
{
	/* A third full at most: nearly every look-up then ends at its first entry. */
	static const struct table_shape shape = { sizeof point, hash_entry, 33 };
	struct point *added = table_add(&table, &shape, &point);

	point_table_expose(exposed);
	return added;
}

struct point *point_table_next(const struct point *previous)
{
	return table_next(&table, sizeof *previous, previous);
}

void point_table_forget(uintptr_t start, uintptr_t end)
{
	for (struct point *point = NULL; (point = point_table_next(point));)
		if ((uintptr_t)point->region - start < end - start ||
		    (uintptr_t)point->site - start < end - start)
			__atomic_store_n(&point->region, (const void *)TABLE_DROPPED,
					 __ATOMIC_RELAXED);
}

void point_set_treatment(struct point *point, enum point_treatment treatment, bool function)
{
	bool slow = function && settings.max_depth && treatment != POINT_EXCLUDED;
	bool plain =
		!slow && treatment == POINT_RECORDED && settings.clock_kind == CLOCK_KIND_COUNTER;

	__atomic_store_n(&point->treatment, treatment, __ATOMIC_RELEASE);
	__atomic_store_n(&point->fast_treatment, slow ? POINT_RECORDED : treatment,
			 __ATOMIC_RELEASE);
	__atomic_store_n(&point->enter_word, plain ? word_make(EVENT_ENTER, point->id, 0) : 0,
			 __ATOMIC_RELEASE);
}
