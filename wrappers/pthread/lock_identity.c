/* An id costs a definition and system calls, and a program may make millions of short-lived locks.
 * So once a call site has been first to take many locks at reused addresses, its further ones form
 * a series at each address, and share that series' id. They never overlap, so their waits stay
 * exact. */
#include "wrappers/pthread/lock_identity.h"

#include <errno.h>
#include <sys/auxv.h>

enum {
	MOST_LOCKS = 1 << 18,
	MORE_IF_CONTENDED = 1 << 16,
	REUSES_OF_PROCESS = 1 << 16,
	REUSES_OF_SITE = 1 << 12,
	COUNTED_SITES = 1024, /* Later ones share their counts. */
};

struct lock_series {
	struct stored_lock *stored;
	struct lock_series *next; /* At the same address. */
};

static struct {
	uint32_t last_id, reuses;
	uint16_t reuses_of_site[COUNTED_SITES];
	bool noted_full, noted_shared, out_of_room;
} totals;

struct map lock_table;
static SHIM_THREAD_LOCAL uint32_t last_mark;

static void forget_parents_locks(void)
{
	memset(&totals, 0, sizeof totals);
	last_mark = 0;
	lock_table = (struct map){ 0 };
}
SHIM_HOOK(HOOK_PROCESS_START, forget_parents_locks);

static void note_once(bool *noted, const char *sentence)
{
	if (!__atomic_load_n(noted, __ATOMIC_RELAXED) &&
	    !__atomic_exchange_n(noted, true, __ATOMIC_RELAXED))
		definition_note(sentence);
}

/* Each thread counts from a start of its own, so that processes do not give the same marks. */
static uint64_t ensure_mark(void *address, enum lock_type type)
{
	uint64_t mark = lock_read_mark(address, type);
	uint32_t found = 0;

	if (mark)
		return mark;
	if (!last_mark)
		last_mark = (uint32_t)((clock_ticks() ^ (uint64_t)SYS(gettid) << 40) *
					       UINT64_C(0x9e3779b97f4a7c15) >>
				       32);
	last_mark = last_mark + 1 ?: 1;
	return __atomic_compare_exchange_n(lock_mark_in(address, type), &found, last_mark, false,
					   __ATOMIC_RELAXED, __ATOMIC_RELAXED)
		       ? last_mark
		       : found;
}

/* A fork copies a private lock with its mark. Linux refuses a second view of private memory as
 * invalid, and one of shared memory only because it may not move it; neither call changes anything.
 * Huge pages count as shared: they are known by refusing any address inside one. */
static bool memory_is_shared(const void *address)
{
	uintptr_t size = getauxval(AT_PAGESZ), page = (uintptr_t)address & -size;

	return SYS(mremap, page, 0, size, 0) != -EINVAL ||
	       SYS(mremap, page | size, size, size, 0) == -EINVAL;
}

static bool has_ids_left(bool contended)
{
	uint32_t used = __atomic_load_n(&totals.last_id, __ATOMIC_RELAXED);

	if (used >= MOST_LOCKS)
		note_once(&totals.noted_full,
			  "it used more than 262,144 locks; a later one has calls, but no lock "
			  "records until a thread is found waiting for it");
	return !__atomic_load_n(&totals.out_of_room, __ATOMIC_RELAXED) &&
	       used < MOST_LOCKS + (contended ? MORE_IF_CONTENDED : 0);
}

static bool has_reuses_left(uint32_t site, bool may_be_shared)
{
	return __atomic_load_n(&totals.reuses, __ATOMIC_RELAXED) < REUSES_OF_PROCESS &&
	       (may_be_shared || __atomic_load_n(&totals.reuses_of_site[site % COUNTED_SITES],
						 __ATOMIC_RELAXED) < REUSES_OF_SITE);
}

static struct stored_lock *stored_of(const struct lock *lock)
{
	return (struct stored_lock *)lock->definition;
}

static struct stored_lock *find_series(const struct lock *lock, uint32_t site)
{
	const struct lock_series *series = __atomic_load_n(&lock->series, __ATOMIC_ACQUIRE);

	while (series && series->stored->series != site)
		series = series->next;
	return series ? series->stored : NULL;
}

/* The lock with `mark` is one more under the id of `stored`. Readers may come together, and only
 * with the same `stored` as before. */
static void begin_life(struct lock *lock, struct stored_lock *stored, uint64_t mark)
{
	if (stored != stored_of(lock)) {
		lock->definition = &stored->definition;
		lock->id = stored->definition.id;
		lock->between_processes = stored->shared_mark;
		lock->watch_until = lock->recorded_holds = 0;
	}
	if (__atomic_exchange_n(&lock->mark, mark, __ATOMIC_RELEASE) != mark)
		stored->lives++;
}

/* Under the process's lock, as are the next two. */
static struct stored_lock *define(struct stored_lock wanted)
{
	wanted.definition.id = totals.last_id + 1;

	struct stored_lock *stored = definition_put(DEFINE_LOCK, &wanted, sizeof wanted, NULL, 0);
	if (stored)
		__atomic_store_n(&totals.last_id, wanted.definition.id, __ATOMIC_RELAXED);
	else
		__atomic_store_n(&totals.out_of_room, true, __ATOMIC_RELAXED);
	return stored;
}

static struct lock *add_address(void *address, struct stored_lock wanted, uint64_t mark)
{
	struct lock *lock = arena_take(sizeof *lock);
	struct stored_lock *stored = lock ? define(wanted) : NULL;

	if (stored)
		begin_life(lock, stored, mark);
	if (stored && map_set(&lock_table, (uintptr_t)address, (uintptr_t)lock))
		return lock;
	__atomic_store_n(&totals.out_of_room, true, __ATOMIC_RELAXED);
	return NULL;
}

static struct stored_lock *define_reuse(struct lock *lock, struct stored_lock wanted, uint32_t site)
{
	if (has_reuses_left(site, wanted.shared_mark)) {
		__atomic_add_fetch(&totals.reuses, 1, __ATOMIC_RELAXED);
		__atomic_add_fetch(&totals.reuses_of_site[site % COUNTED_SITES],
				   !wanted.shared_mark, __ATOMIC_RELAXED);
		return define(wanted);
	}
	if (wanted.shared_mark)
		note_once(
			&totals.noted_shared,
			"it made more than 65,536 locks at reused addresses; waits for later ones "
			"that another process held are not shown");

	struct lock_series *series = arena_take(sizeof *series);
	wanted.series = site;
	wanted.shared_mark = 0;
	if (!series || !(series->stored = define(wanted)))
		return NULL;
	series->next = lock->series;
	__atomic_store_n(&lock->series, series, __ATOMIC_RELEASE);
	return series->stored;
}

static struct lock *define_lock(void *address, uint32_t site, struct lock_use use, uint64_t mark)
{
	struct stored_lock wanted = { .definition.address = place_of(address) };

	if (lock_may_be_shared(address, use.type) && !place_module(wanted.definition.address) &&
	    memory_is_shared(address))
		wanted.shared_mark = (uint32_t)mark;

	process_lock();
	struct lock *lock = lock_find(address);
	if (!lock)
		lock = add_address(address, wanted, mark);
	else if (lock->mark != mark)
		begin_life(lock, define_reuse(lock, wanted, site) ?: stored_of(lock), mark);
	process_unlock();
	return lock;
}

/* The id that a new lock at a known address must share, or NULL if it needs a definition. */
static struct stored_lock *id_to_share(const struct lock *lock, void *address, uint32_t site,
				       struct lock_use use)
{
	struct stored_lock *series = has_reuses_left(site, lock_may_be_shared(address, use.type))
					     ? NULL
					     : find_series(lock, site);

	return series || has_ids_left(use.contended) ? series : stored_of(lock);
}

struct lock *lock_of_slowly(void *address, const struct point *point, struct lock_use use)
{
	struct lock *lock = lock_find(address);
	uint32_t site = point ? point->id : UINT32_MAX;

	if (process_locked() || (!lock && !has_ids_left(use.contended)))
		return NULL;

	uint64_t mark = ensure_mark(address, use.type);
	struct stored_lock *shared = lock ? id_to_share(lock, address, site, use) : NULL;
	if (!shared)
		return define_lock(address, site, use, mark);
	if (!use.by_reader || shared == stored_of(lock)) {
		begin_life(lock, shared, mark);
		return lock;
	}
	process_lock();
	if (lock->mark != mark)
		begin_life(lock, shared, mark);
	process_unlock();
	return lock;
}
