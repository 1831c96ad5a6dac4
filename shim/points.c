#include "shim/points.h"

#include "shim/arena.h"
#include "shim/definitions.h"
#include "shim/gate.h"
#include "shim/modules.h"
#include "shim/process.h"
#include "shim/scripts.h"
#include "shim/spool.h"
#include "shim/throttle.h"

const void *(*point_true_site)(const void *site);

static uint32_t last_point, last_region;

static place_t place_of_site(const void *site)
{
	return place_of(point_true_site ? point_true_site(site) : site);
}

static void forget_ids(void)
{
	last_point = last_region = 0;
}
SHIM_HOOK(HOOK_RECORDER_RESET, forget_ids);

static bool define_call(const struct call *call, uint32_t region)
{
	struct call_definition head = { region, call->interface, call->role, call->flags };
	const char *description = call->description ?: "";
	size_t name_size = strlen(call->name) + 1, description_size = strlen(description) + 1;
	size_t size = sizeof head + name_size;
	char *payload = arena_take(size);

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
	bool is_for_script;
	struct point_definition definition;
};

/* Returns 0 on failure. */
static uint32_t region_id(const struct draft *draft)
{
	const struct point *known = point_table_find(draft->region, SITE_OF_REGION);
	struct function_definition function = { .region = last_region + 1,
						.address = draft->function };

	if (known)
		return known->id;
	if (draft->call ? !define_call(draft->call, function.region)
			: !definition_put(DEFINE_FUNCTION, &function, sizeof function, NULL, 0))
		return 0;
	point_table_add((struct point){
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
	point_set_treatment(&point, draft->is_for_script ? POINT_FOR_SCRIPT : POINT_RECORDED,
			    !draft->call);
	if (!draft->call || (draft->call->flags & CALL_MAY_THROTTLE))
		throttle_watch(point.id, definition->region, !draft->call);
	throttle_apply(&point);
	return point_table_add(point);
}

static const struct point *add_point(struct draft *draft, bool excluded)
{
	process_lock();
	const struct point *point = point_table_find(draft->region, draft->site);
	if (!point && excluded)
		point = point_table_add((struct point){ .region = draft->region,
							.site = draft->site,
							.treatment = POINT_EXCLUDED,
							.fast_treatment = POINT_EXCLUDED });
	else if (!point)
		point = define_point(draft);
	process_unlock();
	return point;
}

/* Locks are too frequent, and the others have sites of their own. */
static bool is_for_script(const struct call *call, const void *site)
{
	return script_sites && call &&
	       !(call->interface & (INTERFACE_ANNOTATIONS | INTERFACE_OPENMP)) &&
	       !(call->interface == INTERFACE_PTHREAD && (call->flags & CALL_MAY_THROTTLE)) &&
	       script_sites->is_for_script(site);
}

static const struct point *point_of(const void *region, const struct call *call, const void *site,
				    const void *hook)
{
	/* Another thread may already have loaded something where a module has just gone. */
	if (gate_is_unloading() && !process_locked()) {
		module_at(region);
		module_at(site);
	}

	const struct point *point = point_table_find(region, site);
	/* Under the lock, we are called by the program's own version of a libc function. */
	if (point || process_locked())
		return point;

	if (!spool_has_stopped()) {
		struct draft draft = { .region = region, .site = site, .call = call };
		struct module *module = call ? NULL : module_at(region);
		bool excluded = !call && (!(settings.interfaces & INTERFACE_FUNCTIONS) ||
					  module_excludes(module, region));

		if (!excluded) {
			draft.is_for_script = is_for_script(call, site);
			draft.function = module_place(module, region);
			draft.definition.site = place_of_site(site);
			draft.definition.hook = place_of(hook);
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

/* In the table, its site is a number that is no address. */
static const struct point *point_at_script_line(const struct point *native)
{
	place_t line = process_locked() ? 0 : script_sites->current_line();
	const void *key =
		(const void *)(UINT64_C(1) << 63 | (uint64_t)native->id << 32 | (uint32_t)line);
	const struct point *point = line ? point_table_find(native->region, key) : native;

	if (point || spool_has_stopped())
		return point ?: native;

	struct draft draft = { native->region, key, native->region,
			       .definition = { .site = place_of_site(native->site),
					       .hook = line } };
	return add_point(&draft, false) ?: native;
}

const struct point *point_of_call(const struct call *call, const void *site)
{
	const struct point *point = point_of(call, call, site, NULL);

	return point && point->treatment == POINT_FOR_SCRIPT ? point_at_script_line(point) : point;
}
