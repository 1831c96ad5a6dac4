#include "shim/throttle.h"

#include "shim/arena.h"
#include "shim/chunk.h"
#include "shim/definitions.h"
#include "shim/process.h"
#include "shim/spool.h"

enum {
	IDS_PER_PAGE = 1024,
	ID_PAGES = 4096, /* Later points are never throttled. */
	DEEPEST_CALL = 1024,
};

struct throttle_verdict {
	bool throttled;
	bool function;
	uint32_t counter;
};

struct region_timing {
	uint64_t calls, ticks;
	uint32_t id;
	struct throttle_verdict verdict;
};

/* Arrays in pages that never move, so that they can be read while they grow. */
struct paged_array {
	size_t pages_used;
	void **pages[ID_PAGES];
};

uint32_t throttle_rounds;

static struct paged_array timing_of_point, timing_of_region;
static uint64_t events_so_far;
static uint32_t counters_used;
static bool observing; /* One thread at a time; the others' chunks go unread. */

static void *paged_get(const struct paged_array *array, uint32_t id)
{
	void **page = id < IDS_PER_PAGE * ID_PAGES
			      ? __atomic_load_n(&array->pages[id / IDS_PER_PAGE], __ATOMIC_ACQUIRE)
			      : NULL;

	return page ? __atomic_load_n(&page[id % IDS_PER_PAGE], __ATOMIC_ACQUIRE) : NULL;
}

static void paged_set(struct paged_array *array, uint32_t id, void *value)
{
	size_t number = id / IDS_PER_PAGE;

	if (number >= ID_PAGES)
		return;
	if (number >= array->pages_used)
		array->pages_used = number + 1;

	void **page = array->pages[number] ?: arena_take(IDS_PER_PAGE * sizeof *page);
	if (page) {
		__atomic_store_n(&page[id % IDS_PER_PAGE], value, __ATOMIC_RELEASE);
		__atomic_store_n(&array->pages[number], page, __ATOMIC_RELEASE);
	}
}

static void paged_clear(struct paged_array *array)
{
	while (array->pages_used)
		array->pages[--array->pages_used] = NULL;
}

static void throttle_reset(void)
{
	paged_clear(&timing_of_point);
	paged_clear(&timing_of_region);
	events_so_far = counters_used = 0;
	throttle_rounds += throttle_rounds % 2;
	observing = false;
}
SHIM_HOOK(HOOK_RECORDER_RESET, throttle_reset);

void throttle_watch(uint32_t point, uint32_t region, bool function)
{
	if (!settings.throttle)
		return;

	struct region_timing *timing = paged_get(&timing_of_region, region);
	if (!timing && (timing = arena_take(sizeof *timing))) {
		timing->id = region;
		timing->verdict.function = function;
		paged_set(&timing_of_region, region, timing);
	}
	paged_set(&timing_of_point, point, timing);
}

void throttle_apply(struct point *point)
{
	const struct region_timing *timing = paged_get(&timing_of_point, point->id);

	if (point->treatment == POINT_COUNTED || point->treatment == POINT_EXCLUDED || !timing ||
	    !timing->verdict.throttled)
		return;
	point->counter_page = (uint8_t)(timing->verdict.counter / COUNTERS_PER_PAGE);
	point->counter_index = (uint8_t)(timing->verdict.counter % COUNTERS_PER_PAGE);
	point_set_treatment(point, POINT_COUNTED, timing->verdict.function);
}

static double threshold_ticks(void)
{
	struct clock_pair first = spool_header->first_pair,
			  now = clock_read_pair(settings.clock_kind);

	return (double)settings.throttle_ns * (double)(now.ticks - first.ticks) /
	       (double)(now.raw_ns - first.raw_ns + 1);
}

/* Returns whether the region is now throttled. */
static bool judge(struct region_timing *timing, double threshold)
{
	bool brief = (double)timing->ticks < threshold * (double)timing->calls;

	timing->calls = timing->ticks = 0;
	if (!brief || counters_used == COUNTER_PAGES * COUNTERS_PER_PAGE)
		return false;

	struct throttle_definition definition = { timing->id, counters_used };
	process_lock();
	if (definition_put(DEFINE_THROTTLE, &definition, sizeof definition, NULL, 0)) {
		timing->verdict.counter = counters_used++;
		timing->verdict.throttled = true;
		__atomic_store_n(&throttle_rounds, throttle_rounds | 1, __ATOMIC_RELEASE);
	}
	process_unlock();
	return timing->verdict.throttled;
}

/* Times the calls that lie wholly in the chunk. Returns whether any region became throttled. */
static bool time_calls(const struct chunk_header *chunk)
{
	static struct {
		uint32_t point;
		uint64_t entered;
	} open[DEEPEST_CALL];
	double threshold = threshold_ticks();
	uint64_t epoch = chunk->epoch;
	size_t depth = 0;
	bool changed = false;

	FOR_EACH_RECORD(word, chunk)
	{
		unsigned kind = word_kind(*word);
		uint32_t point = word_argument(*word);
		uint64_t time = epoch << 32 | (uint32_t)*word;

		if (kind == WORD_EPOCH) {
			epoch = (uint32_t)*word;
		} else if (kind == EVENT_ENTER) {
			open[depth % DEEPEST_CALL].point = point;
			open[depth++ % DEEPEST_CALL].entered = time;
		} else if (kind == EVENT_LEAVE && depth &&
			   open[--depth % DEEPEST_CALL].point == point) {
			struct region_timing *timing = paged_get(&timing_of_point, point);
			uint64_t entered = open[depth % DEEPEST_CALL].entered;

			if (!timing || timing->verdict.throttled || time < entered)
				continue;
			timing->ticks += time - entered;
			if (++timing->calls >= settings.throttle_calls)
				changed |= judge(timing, threshold);
		}
	}
	return changed;
}

void throttle_observe(const struct chunk_header *chunk, size_t events)
{
	if (!settings.throttle ||
	    __atomic_add_fetch(&events_so_far, events, __ATOMIC_RELAXED) <
		    settings.throttle_after ||
	    __atomic_exchange_n(&observing, true, __ATOMIC_ACQUIRE))
		return;

	if (time_calls(chunk)) {
		process_lock();
		for (struct point *point = NULL; (point = point_table_next(point));)
			if (point->site != SITE_OF_REGION)
				throttle_apply(point);
		__atomic_store_n(&throttle_rounds, throttle_rounds + 1, __ATOMIC_SEQ_CST);
		process_unlock();
	}
	__atomic_store_n(&observing, false, __ATOMIC_RELEASE);
}
