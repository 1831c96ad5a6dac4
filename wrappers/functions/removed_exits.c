#include "wrappers/functions/removed_exits.h"

#include "wrappers/functions/live_code.h"
#include "wrappers/functions/open_calls.h"

enum {
	/* Each costs a fork some microseconds. The busiest functions come first. */
	MOST_REMOVED = 128
};

struct removed_exit {
	const void *function; /* NULL once its module is unloaded. */
	uint8_t *code;
	uint8_t first_byte; /* As the compiler wrote it. */
	uint8_t now[5];
};

static struct removed_exit removed[MOST_REMOVED];
static size_t removed_count;
static size_t lost_count; /* The first of them. */

static bool has_open_call(struct stream *stream, const void *function)
{
	return __atomic_load_n(open_calls_of(stream, function), __ATOMIC_RELAXED);
}

bool exit_is_needed(const void *function)
{
	return throttle_round() % 2 || streams_any(has_open_call, function);
}

/* It is listed first, since another thread may fork at any moment. */
bool exit_remove(const void *function, const struct hook_site *site)
{
	if (removed_count == MOST_REMOVED)
		return false;

	struct removed_exit *exit = &removed[removed_count];
	*exit = (struct removed_exit){ function, site->code, *site->code };
	memcpy(exit->now, site->code, sizeof exit->now);
	exit->now[0] = hook_site_removal(site);
	__atomic_store_n(&removed_count, removed_count + 1, __ATOMIC_RELEASE);
	if (live_code_set_byte(exit->code, exit->now[0]))
		return true;
	__atomic_store_n(&removed_count, removed_count - 1, __ATOMIC_RELEASE);
	return false;
}

static bool is_among_first(size_t count, const void *function)
{
	for (size_t i = 0; i < count; i++)
		if (__atomic_load_n(&removed[i].function, __ATOMIC_RELAXED) == function)
			return true;
	return false;
}

bool exit_is_removed(const void *function)
{
	return is_among_first(__atomic_load_n(&removed_count, __ATOMIC_ACQUIRE), function);
}

bool exit_is_lost(const void *function)
{
	return is_among_first(lost_count, function);
}

static void forget_unloaded_exits(void)
{
	for (size_t i = __atomic_load_n(&removed_count, __ATOMIC_ACQUIRE); i--;)
		if (!object_exists_at(removed[i].code))
			__atomic_store_n(&removed[i].function, NULL, __ATOMIC_RELAXED);
}
SHIM_HOOK(HOOK_MODULE_UNLOADED, forget_unloaded_exits);

/* At the fork, another thread may have been patching it, or unloading its module. */
static bool is_still_in_code(const struct removed_exit *exit)
{
	return exit->function && live_code_reads(exit->code, exit->now, sizeof exit->now);
}

static void put_exits_back(void)
{
	lost_count = 0;
	for (size_t i = 0; i < removed_count; i++)
		if (is_still_in_code(&removed[i]) &&
		    !live_code_restore_byte(removed[i].code, removed[i].first_byte))
			removed[lost_count++] = removed[i];
	removed_count = lost_count;
}
SHIM_HOOK(HOOK_PROCESS_START, put_exits_back);
