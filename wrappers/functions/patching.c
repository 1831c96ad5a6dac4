#include "wrappers/functions/patching.h"

#include "wrappers/functions/hook_sites.h"
#include "wrappers/functions/hook_stubs.h"
#include "wrappers/functions/live_code.h"
#include "wrappers/functions/removed_exits.h"

enum {
	/* The hooks are a small part of the time of a larger function, and searching it is not. */
	LARGEST_SEARCHED = 1024,
	/* A patch costs about as much as so many hooks. Primes, so that in a loop each has its
	 * turn. */
	HOOKS_PER_PATCH = 8191,
	HOOKS_PER_VAIN_TRY = 131071,
	/* How often to wait for a throttled function's recorded calls to end. */
	MOST_WAITS = 4,
};

#if defined(__x86_64__)
#define KNOWS_INSTRUCTIONS true
#else
#define KNOWS_INSTRUCTIONS false
#endif

/* The function's own code, as opposed to the copies that are inlined elsewhere. */
struct body {
	uint8_t *start;
	size_t size; /* 0 if it is not searched. */
};

static struct body body_of(const struct loaded_object *object, const void *function)
{
	size_t size = function_size(object, function);

	return (struct body){ (uint8_t *)function, size <= LARGEST_SEARCHED ? size : 0 };
}

/* A compiler may let inlined functions share a call to a hook. With one enter, none is inlined. */
static bool serves_only_its_function(const struct loaded_object *object, struct body body,
				     const struct hook_site *site)
{
	struct hook_site other;
	unsigned enters = 0;

	if ((uintptr_t)site->code - (uintptr_t)body.start >= body.size)
		return false;
	for (size_t i = 0; i < body.size; i++)
		enters += hook_site_at(object, body.start + i, &other) && other.enters;
	return enters == 1;
}

/* Returns false if the exit is to have a stub. Another thread may just be in the middle of a call,
 * but a recursion stays open. */
static bool remove_exit_or_wait(const struct point *point, const struct hook_site *site)
{
	static unsigned waits;

	if (!exit_is_needed(point->region))
		return exit_remove(point->region, site);
	return ++waits % (MOST_WAITS + 1);
}

static void patch(const struct loaded_object *object, struct body body, const struct point *point,
		  const struct hook_site *site)
{
	if (site->removed)
		return;

	bool excluded = point->treatment == POINT_EXCLUDED;
	bool removable = (excluded || !site->enters) && !site->stubbed &&
			 serves_only_its_function(object, body, site);

	if (removable && excluded) {
		live_code_set_byte(site->code, hook_site_removal(site));
	} else if (!(removable && remove_exit_or_wait(point, site)) && !site->indirect) {
		/* A site that has a stub comes here when that is out of date, as after a fork. */
		const uint8_t *stub = hook_stub_ready(object, site->code, point, site->enters);

		if (stub && !site->stubbed)
			live_code_set_target(site->code, stub);
	}
}

/* A function that returns nothing ends in a jump to the hook, which then returns to its caller. */
static void patch_jumps(const struct loaded_object *object, struct body body,
			const struct point *point)
{
	struct hook_site site;

	for (size_t i = 0; i < body.size; i++)
		if (hook_site_at(object, body.start + i, &site) && site.jumps && !site.enters)
			patch(object, body, point, &site);
}

/* A stub must not take a closed table for the one in which it may count. */
static bool is_on_fast_path(const struct point *point)
{
	return point_find(point->region, point->site) == point;
}

static void try_patch(const struct point *point, void *return_address)
{
	struct loaded_object caller, owner;
	struct hook_site site;

	if (!KNOWS_INSTRUCTIONS || !live_code_may_change() || process_locked())
		return;

	bool was_called = object_at(return_address, &caller) &&
			  hook_site_before(&caller, return_address, &site);
	if (!was_called && !object_at(point->region, &owner))
		return;

	process_lock();
	if (is_on_fast_path(point) && was_called)
		patch(&caller, body_of(&caller, point->region), point, &site);
	else if (is_on_fast_path(point))
		patch_jumps(&owner, body_of(&owner, point->region), point);
	process_unlock();
}

int32_t patching_consider(const struct point *point, void *return_address)
{
	unsigned changes = live_code_changes();

	try_patch(point, return_address);
	return (live_code_changes() != changes ? HOOKS_PER_PATCH : HOOKS_PER_VAIN_TRY) - 1;
}
