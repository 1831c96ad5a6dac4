#include "shim/points.h"

#include "shim/definitions.h"
#include "shim/gate.h"
#include "shim/memory.h"
#include "shim/modules.h"
#include "shim/process.h"
#include "shim/spool.h"
#include "shim/throttle.h"

enum {
	FIRST_TABLE_BITS = 8,
	PROBE_TAIL = 64, /* Entries past the last home, so that probing need not wrap. */
};

/* The site of the entry that holds a region's id, and the region of a dropped entry. */
#define SITE_OF_REGION ((const void *)1)
#define DROPPED ((const void *)1)

static const struct point no_points[2] __attribute__((aligned(64)));
#define EMPTY_TABLE ((uintptr_t)no_points + 63)

uintptr_t point_table = EMPTY_TABLE;

/* A table that has been outgrown stays mapped, for readers that are still in it. */
static uintptr_t table = EMPTY_TABLE;
static size_t entries_taken;
static uint32_t last_point, last_region;
static bool exposed;

static unsigned bits_of(uintptr_t of)
{
	return 64 - (of & 63);
}

static struct point *first_entry(uintptr_t of)
{
	return (struct point *)(of & ~(uintptr_t)63);
}

static struct point *end_entry(uintptr_t of)
{
	return first_entry(of) + (of == EMPTY_TABLE ? 0 : ((size_t)1 << bits_of(of)) + PROBE_TAIL);
}

void points_expose(bool now_exposed)
{
	exposed = now_exposed;
	__atomic_store_n(&point_table, exposed ? table : EMPTY_TABLE, __ATOMIC_RELEASE);
}

void points_reset(void)
{
	table = EMPTY_TABLE;
	entries_taken = last_point = last_region = 0;
	points_expose(false);
}

/* Returns NULL if the probe reaches the table's last entry, which must stay free. */
static struct point *store(uintptr_t into, struct point point)
{
	struct point *entry = point_home(into, point.region, point.site);
	const void *region = point.region;

	while (entry->region && entry->region != DROPPED)
		entry++;
	if (entry + 1 >= end_entry(into))
		return NULL;
	entries_taken += !entry->region;
	point.region = entry->region;
	*entry = point;
	__atomic_store_n(&entry->region, region, __ATOMIC_RELEASE);
	return entry;
}

static bool grow(void)
{
	unsigned bits = table == EMPTY_TABLE ? FIRST_TABLE_BITS : bits_of(table) + 1;
	void *memory = memory_map((((size_t)1 << bits) + PROBE_TAIL) * sizeof(struct point));
	uintptr_t larger = (uintptr_t)memory + (64 - bits);

	if (!memory)
		return false;
	entries_taken = 0;
	for (struct point *entry = first_entry(table); entry < end_entry(table); entry++)
		if (entry->region && entry->region != DROPPED)
			store(larger, *entry);
	__atomic_store_n(&table, larger, __ATOMIC_RELEASE);
	points_expose(exposed);
	return true;
}

static struct point *insert(struct point point)
{
	/* A third full at most: nearly every look-up then ends at its first entry. */
	struct point *entry =
		entries_taken * 3 < (size_t)1 << bits_of(table) ? store(table, point) : NULL;

	return entry || !grow() ? entry : store(table, point);
}

static void set_treatment(struct point *point, enum point_treatment treatment, bool function)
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

static void apply_throttle(struct point *point)
{
	struct throttle_verdict verdict = throttle_verdict(point->id);

	if (point->treatment != POINT_RECORDED || !verdict.throttled)
		return;
	point->counter_page = (uint8_t)(verdict.counter / COUNTERS_PER_PAGE);
	point->counter_index = (uint8_t)(verdict.counter % COUNTERS_PER_PAGE);
	set_treatment(point, POINT_COUNTED, verdict.function);
}

void points_apply_throttle(void)
{
	for (struct point *entry = first_entry(table); entry < end_entry(table); entry++)
		if (entry->region && entry->site != SITE_OF_REGION)
			apply_throttle(entry);
}

void points_forget(uintptr_t start, uintptr_t end)
{
	for (struct point *entry = first_entry(table); entry < end_entry(table); entry++)
		if ((uintptr_t)entry->region - start < end - start ||
		    (uintptr_t)entry->site - start < end - start)
			__atomic_store_n(&entry->region, DROPPED, __ATOMIC_RELAXED);
}

static bool define_call(const struct call *call, uint32_t region)
{
	struct call_definition head = { region, call->interface, call->role, call->flags };
	const char *description = call->description ?: "";
	size_t name_size = strlen(call->name) + 1, description_size = strlen(description) + 1;
	size_t size = sizeof head + name_size;
	char *payload = memory_keep(size);

	if (!payload)
		return false;
	memcpy(mempcpy(payload, &head, sizeof head), call->name, name_size);
	return definition_put(DEFINE_CALL, payload, size, description, description_size);
}

/* What is needed to define a point, gathered before the lock is taken. */
struct draft {
	const void *region, *site;
	const struct call *call; /* NULL for a function. */
	place_t function;
	struct point_definition definition;
};

/* Returns 0 on failure. */
static uint32_t region_id(const struct draft *draft)
{
	const struct point *known = point_search(table, draft->region, SITE_OF_REGION);
	struct function_definition function = { .region = last_region + 1,
						.address = draft->function };

	if (known)
		return known->id;
	if (draft->call ? !define_call(draft->call, function.region)
			: !definition_put(DEFINE_FUNCTION, &function, sizeof function, NULL, 0))
		return 0;
	insert((struct point){
		.region = draft->region, .site = SITE_OF_REGION, .id = ++last_region });
	return last_region;
}

static const struct point *define_point(struct draft *draft)
{
	struct point_definition *definition = &draft->definition;
	struct point point = { .region = draft->region, .site = draft->site, .id = last_point + 1 };

	definition->id = point.id;
	if (point.id > RECORD_MAX_ARGUMENT || !(definition->region = region_id(draft)) ||
	    !definition_put(DEFINE_POINT, definition, sizeof *definition, NULL, 0))
		return NULL;
	last_point++;
	set_treatment(&point, POINT_RECORDED, !draft->call);
	if (!draft->call || (draft->call->flags & CALL_MAY_THROTTLE))
		throttle_watch(point.id, definition->region, !draft->call);
	apply_throttle(&point);
	return insert(point);
}

static const struct point *add_point(struct draft *draft, bool excluded)
{
	process_lock();
	const struct point *point = point_search(table, draft->region, draft->site);
	if (!point && excluded)
		point = insert((struct point){ .region = draft->region,
					       .site = draft->site,
					       .treatment = POINT_EXCLUDED,
					       .fast_treatment = POINT_EXCLUDED });
	else if (!point)
		point = define_point(draft);
	process_unlock();
	return point;
}

static const struct point *point_of(const void *region, const struct call *call, const void *site,
				    const void *hook)
{
	/* Another thread may already have loaded something where a module has just gone. */
	if (gate_is_unloading() && !process_locked()) {
		module_at(region);
		module_at(site);
	}

	const struct point *point =
		point_search(__atomic_load_n(&table, __ATOMIC_ACQUIRE), region, site);
	/* Under the lock, we are called by the program's own version of a libc function. */
	if (point || process_locked())
		return point;

	if (!__atomic_load_n(&spool_header->stop_error, __ATOMIC_RELAXED)) {
		struct draft draft = { .region = region, .site = site, .call = call };
		struct module *module = call ? NULL : module_at(region);
		bool excluded = !call && (!(settings.interfaces & INTERFACE_FUNCTIONS) ||
					  module_excludes(module, region));

		if (!excluded) {
			draft.function = module_place(module, region);
			draft.definition.site = definition_place(site);
			draft.definition.hook = definition_place(hook);
		}
		point = add_point(&draft, excluded);
	}
	if (!point)
		spool_count_loss(call ? 2 : 1);
	return point;
}

const struct point *point_of_function(const void *function, const void *site, const void *hook)
{
	return point_of(function, NULL, site, hook);
}

const struct point *point_of_call(const struct call *call, const void *site)
{
	return point_of(call, call, site, NULL);
}
