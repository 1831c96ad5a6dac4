#include "tools/analyse/causes/suspects.h"

#include "tools/analyse/waits/wakes.h"
#include "tools/base/code_origin.h"

enum {
	NO_FUNCTION = CODE_RUNTIME + 1
};

struct search {
	const struct mixes *mixes;
	GHashTable *critical; /* Time, by function or place. */
	GHashTable *by_key;
	GPtrArray *suspects;
	uint8_t *origins; /* By region. */
	bool *drives;     /* By node. */
	uint64_t least_critical;
	/* By node: the nearest at or above it that is no recursive call. */
	const struct call_node **first_calls;
};

static int origin_of(const struct region *region)
{
	if (region->activity != ACTIVITY_COMPUTE ||
	    region->paradigm == OTF2_PARADIGM_MEASUREMENT_SYSTEM)
		return NO_FUNCTION;
	if (region->paradigm != OTF2_PARADIGM_SAMPLING)
		return code_is_system_header(region->file) ? CODE_RUNTIME : CODE_OWN;
	if (*region->name == '[')
		return NO_FUNCTION;
	if (code_is_system_header(region->file))
		return CODE_RUNTIME;
	return *region->description ? code_origin_of_module(region->description) : CODE_OWN;
}

/* Only the thread that forked a team has its callers, so they are no part of the team's work.
 * Nor is a task the work of whoever was free to run it. */
static const struct call_node *outer(const struct call_node *node)
{
	if (node->region->role == OTF2_REGION_ROLE_PARALLEL || region_is_task(node->region))
		return NULL;
	return node->parent->region ? node->parent : NULL;
}

static const struct call_node *function_of(const struct call_node *node, const uint8_t *origins)
{
	const struct call_node *best = NULL;
	int least = NO_FUNCTION;

	for (node = node->region ? node : NULL; node && least != CODE_OWN; node = outer(node)) {
		int origin = origins ? origins[node->region->index] : origin_of(node->region);

		/* What it calls says more than that it is a parallel region. */
		if (best && node->region->paradigm == OTF2_PARADIGM_OPENMP && least < CODE_RUNTIME)
			continue;
		if (origin < least) {
			best = node;
			least = origin;
		}
	}
	return best;
}

const struct call_node *suspects_function_of(const struct call_node *node)
{
	return function_of(node, NULL);
}

static bool *find_drivers(const struct calltree *tree)
{
	bool *drives = g_new0(bool, tree->nodes->len);

	for (guint id = tree->nodes->len - 1; id > 0; id--) {
		const struct call_node *node = calltree_node(tree, id);
		enum call_kind kind = node->place->kind;

		drives[node->parent->id] |=
			drives[id] || kind == CALL_TEAM_BARRIER || kind == CALL_THREAD_BARRIER ||
			(node->activity == ACTIVITY_MPI && kind != CALL_MPI_FILE_ALONE) ||
			kind >= CALL_DEVICE_LAUNCH ||
			(node->totals.waiting && node->activity == ACTIVITY_SYNC &&
			 kind != CALL_LOCK);
	}
	return drives;
}

static const struct call_node *first_call_above(const struct call_node *const *first_calls,
						const struct call_node *node)
{
	return outer(node) ? first_calls[outer(node)->id] : NULL;
}

static const struct call_node **find_first_calls(const struct calltree *tree)
{
	const struct call_node **first_calls = g_new0(const struct call_node *, tree->nodes->len);

	for (guint id = 1; id < tree->nodes->len; id++) {
		const struct call_node *node = calltree_node(tree, id),
				       *above = first_call_above(first_calls, node), *same = above;

		while (same && same->region != node->region)
			same = first_call_above(first_calls, same);
		first_calls[id] = same ? above : node;
	}
	return first_calls;
}

typedef void key_handler(struct search *search, guint portion, const void *key,
			 const struct call_node *node);

/* A recursive function comes once. */
static void each_key(struct search *search, guint index, key_handler *take)
{
	const struct portion *portion = mixes_portion(search->mixes, index);
	const struct call_node *innermost = function_of(portion->node, search->origins);
	const struct place *place = portion->node->is_own_code
					    ? mixes_at(search->mixes, portion->mix)->before
					    : portion->node->place;

	if (!innermost && place)
		take(search, index, place, NULL);
	for (const struct call_node *node = innermost ? search->first_calls[innermost->id] : NULL;
	     node; node = first_call_above(search->first_calls, node))
		if (search->origins[node->region->index] <=
		    search->origins[innermost->region->index])
			take(search, index, node->region, node);
}

static void add_critical(struct search *search, guint index, const void *key,
			 const struct call_node *node)
{
	const struct portion *portion = mixes_portion(search->mixes, index);
	size_t time =
		(size_t)((double)mixes_at(search->mixes, portion->mix)->critical * portion->share);

	g_hash_table_insert(
		search->critical, (void *)key,
		GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_hash_table_lookup(search->critical, key)) +
				 time));
}

static void add_portion(struct search *search, guint index, const void *key,
			const struct call_node *node)
{
	if (GPOINTER_TO_SIZE(g_hash_table_lookup(search->critical, key)) < search->least_critical)
		return;

	struct suspect *suspect = g_hash_table_lookup(search->by_key, key);
	if (!suspect) {
		suspect = g_new(struct suspect, 1);
		*suspect = (struct suspect){ node ? key : NULL, node ? NULL : key,
					     g_array_new(FALSE, FALSE, sizeof(guint)) };
		for (const struct call_node *above = node; above; above = above->parent)
			suspect->depth++;
		g_ptr_array_add(search->suspects, suspect);
		g_hash_table_insert(search->by_key, (void *)key, suspect);
	}
	if (node)
		suspect->drives |= search->drives[node->id] || !outer(node) ||
				   !function_of(outer(node), search->origins);

	g_array_append_val(suspect->portions, index);
}

static void free_suspect(void *suspect)
{
	g_array_unref(((struct suspect *)suspect)->portions);
	g_free(suspect);
}

GPtrArray *suspects_find(const struct run *run, const struct mixes *mixes, uint64_t least_critical)
{
	const GPtrArray *regions = run->trace->regions;
	g_autoptr(GHashTable) critical = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) by_key = g_hash_table_new(NULL, NULL);
	g_autofree uint8_t *origins = g_new(uint8_t, regions->len);
	g_autofree bool *drives = find_drivers(run->tree);
	g_autofree const struct call_node **first_calls = find_first_calls(run->tree);
	struct search search = { mixes,
				 critical,
				 by_key,
				 g_ptr_array_new_with_free_func(free_suspect),
				 origins,
				 drives,
				 MAX(least_critical, 1),
				 first_calls };

	for (guint i = 0; i < regions->len; i++)
		origins[i] = (uint8_t)origin_of(regions->pdata[i]);
	for (guint i = 0; i < mixes->portions->len; i++)
		if (mixes_at(mixes, mixes_portion(mixes, i)->mix)->critical)
			each_key(&search, i, add_critical);
	for (guint i = 0; i < mixes->portions->len; i++)
		each_key(&search, i, add_portion);
	return search.suspects;
}
