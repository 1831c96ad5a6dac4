#include "wrappers/heap/heap.h"

#include "shim/shim.h"
#include "wrappers/heap/allocator.h"
#include "wrappers/stacks/walk.h"

#include <limits.h>

#define ADD(total, amount) __atomic_add_fetch(&(total), amount, __ATOMIC_RELAXED)
#define LOAD(total) __atomic_load_n(&(total), __ATOMIC_RELAXED)
#define EXCHANGE(total, value) __atomic_exchange_n(&(total), value, __ATOMIC_RELAXED)

enum {
	MOST_SITES = 500000, /* Beyond it, a new site is told only by the allocator's caller. */
	MOST_STEPS = 2 * HEAP_SITE_FRAMES,
	/* The size is recorded when it has changed by this part, and by this much. */
	NOTABLE_PART = 64,
	NOTABLE_BYTES = 64 << 10,
	MOST_SIZES_AT_ONCE = 16, /* In one tick of the coarse clock. */
};

static struct heap_definition *heap; /* NULL unless it is traced. */
static struct map sites;             /* By the hash of their callers. */
static uint32_t site_count;
static uint64_t recorded_bytes, recorded_peak, last_tick, sizes_in_tick;

/* Keeps out a signal handler that allocates while a table is locked. */
static SHIM_THREAD_LOCAL bool busy;

static bool module_is_loaded(void)
{
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next)
		if (strstr(map->l_name, HEAP_MODULE))
			return true;
	return false;
}

static void start_heap(void)
{
	static char path[PATH_MAX];
	const char *obstacle;

	heap = NULL;
	sites = (struct map){ 0 };
	site_count = recorded_bytes = recorded_peak = 0;
	if (!settings.heap)
		return;
	if (!module_is_loaded()) {
		install_path(path, sizeof path, HEAP_MODULE);
		shim_warn("this process's heap is not traced: add ", path,
			  " to LD_PRELOAD, or start it with `tracerun --heap`", NULL);
	} else if ((obstacle = allocator_obstacle())) {
		definition_note(obstacle);
	} else if (blocks_reset()) {
		heap = definition_put(DEFINE_HEAP, &(struct heap_definition){ 0 }, sizeof *heap,
				      NULL, 0);
	}
}
SHIM_HOOK(HOOK_PROCESS_START, start_heap);

/* Other loaded code may come to lie at the same addresses. */
static void forget_sites(void)
{
	map_forget(&sites, NULL);
}
SHIM_HOOK(HOOK_MODULE_UNLOADED, forget_sites);

static bool begin(const void *address)
{
	if (!address || busy || process_locked() || process_mode() != PROCESS_TRACED || !heap ||
	    spool_header->state == SPOOL_EXITED)
		return false;
	busy = true;
	signal_fence();
	return true;
}

static void end(void)
{
	signal_fence();
	busy = false;
}

/* ---- Sites */

static __attribute__((noinline)) size_t list_callers(uintptr_t callers[HEAP_SITE_FRAMES])
{
	struct walk walk = walk_from_here();
	size_t count = 0;

	for (int steps = 0; unwinder_started() && steps < MOST_STEPS && count < HEAP_SITE_FRAMES;
	     steps++) {
		const struct frame_rule *rule = walk_rule(&walk);

		if (rule->function != STACK_FUNCTION_OURS && rule->layout.kind != FRAME_OUTERMOST)
			callers[count++] = walk.address + 1;
		if (!walk_step(&walk, rule))
			break;
	}
	return count;
}

/* Whether libc asks on behalf of our MPI module, as in strdup(). */
static __attribute__((noinline)) bool is_for_module(void)
{
	struct walk walk = walk_from_here();
	const struct frame_rule *rule = walk_rule(&walk);

	for (int steps = 0;
	     steps < MOST_STEPS && !rule->in_mpi_module &&
	     (rule->function == STACK_FUNCTION_OURS || rule->in_libc) && walk_step(&walk, rule);
	     steps++)
		rule = walk_rule(&walk);
	return rule->in_mpi_module;
}

static struct heap_site_definition *define_site(uint64_t key, const uintptr_t *callers,
						size_t count)
{
	struct heap_site_definition definition = { 0 }, *site;

	for (size_t i = 0; i < count; i++) {
		place_t call = walk_rule(&(struct walk){ callers[i] - 1 })->place;

		definition.callers[i] = call ? call + 1 : place_of((const void *)callers[i]);
	}
	process_lock();
	if (!(site = (void *)map_get(&sites, key)) &&
	    (site = definition_put(DEFINE_HEAP_SITE, &definition, sizeof definition, NULL, 0))) {
		map_set(&sites, key, (uintptr_t)site);
		site_count++;
	}
	process_unlock();
	return site;
}

static struct heap_site_definition *site_of(const uintptr_t *callers, size_t count)
{
	uint64_t key = 0;

	for (size_t i = 0; i < count; i++)
		key = table_mix(key ^ callers[i]);

	struct heap_site_definition *site = (void *)map_get(&sites, key | 1);
	if (likely(site) || (count > 1 && site_count >= MOST_SITES))
		return site;
	return define_site(key | 1, callers, count);
}

/* ---- Accounts */

static void record_size(uint64_t bytes)
{
	struct stream *stream = recording_paused() ? NULL : stream_current();

	EXCHANGE(recorded_bytes, bytes);
	if (bytes > LOAD(recorded_peak))
		EXCHANGE(recorded_peak, bytes);
	if (stream)
		stream_put(stream, EVENT_HEAP_SIZE, &bytes, sizeof bytes, clock_ticks());
}

static bool is_notable(uint64_t bytes, uint64_t earlier)
{
	uint64_t change = bytes > earlier ? bytes - earlier : earlier - bytes;

	return change >= NOTABLE_BYTES && change >= earlier / NOTABLE_PART;
}

/* A loop that takes and frees a large block must not fill the trace; but a peak always shows. */
static void record_size_if_notable(uint64_t bytes)
{
	if (!is_notable(bytes, LOAD(recorded_bytes)) ||
	    (this_thread.muted_below == UINTPTR_MAX && (this_thread.muted & INTERFACE_MPI)))
		return;

	uint64_t tick = clock_nanoseconds(CLOCK_MONOTONIC_COARSE), peak = LOAD(recorded_peak);
	if (EXCHANGE(last_tick, tick) != tick)
		EXCHANGE(sizes_in_tick, 0);
	if (ADD(sizes_in_tick, 1) <= MOST_SIZES_AT_ONCE ||
	    (bytes > peak && is_notable(bytes, peak)))
		record_size(bytes);
}

static void account(struct heap_site_definition *site, uint64_t change)
{
	uint64_t peak_number = LOAD(heap->peak_number);
	uint64_t before = ADD(site->bytes, change) - change;

	if (LOAD(site->peak_number) != peak_number &&
	    EXCHANGE(site->peak_number, peak_number) != peak_number)
		site->bytes_at_peak = before;

	uint64_t bytes = ADD(heap->bytes, change), peak = LOAD(heap->peak_bytes);
	while (bytes > peak)
		if (__atomic_compare_exchange_n(&heap->peak_bytes, &peak, bytes, false,
						__ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
			ADD(heap->peak_number, 1);
			break;
		}
	record_size_if_notable(bytes);
}

static void account_free(struct block block)
{
	if (!block.site)
		return;
	ADD(block.site->frees, 1);
	account(block.site, -block.size);
}

void heap_allocated(const void *address, size_t size, const void *return_address)
{
	uintptr_t callers[HEAP_SITE_FRAMES] = { (uintptr_t)return_address };

	if (this_thread.muted == MUTE_ALL || !begin(address))
		return;

	const struct frame_rule *caller = walk_rule(&(struct walk){ callers[0] - 1 });
	bool in_mpi = span_muted(INTERFACE_MPI);
	if (caller->in_mpi_module || (in_mpi && caller->in_libc && is_for_module())) {
		end();
		return;
	}
	if (in_mpi)
		callers[0] = HEAP_CALLER_MPI;

	size_t count = callers[0] == HEAP_CALLER_MPI ? 1 : list_callers(callers) ?: 1;
	struct heap_site_definition *site = site_of(callers, count) ?: site_of(callers, 1);
	struct block replaced;
	if (site && blocks_add((struct block){ (uintptr_t)address, size, site }, &replaced)) {
		account_free(replaced);
		ADD(site->allocations, 1);
		ADD(site->allocated_bytes, size);
		account(site, size);
	}
	end();
}

struct block heap_withdraw(const void *address)
{
	struct block block = { 0 };

	if (begin(address)) {
		block = blocks_remove((uintptr_t)address);
		end();
	}
	return block;
}

void heap_freed(struct block block)
{
	if (begin(block.site)) {
		account_free(block);
		end();
	}
}

void heap_kept(struct block block)
{
	struct block replaced;

	if (begin(block.site)) {
		blocks_add(block, &replaced);
		end();
	}
}

static void record_last_size(void)
{
	if (heap)
		record_size(LOAD(heap->bytes));
}
SHIM_HOOK(HOOK_PROCESS_END, record_last_size);
