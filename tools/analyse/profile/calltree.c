#include "tools/analyse/profile/calltree.h"

#include "tools/otf2/vocabulary.h"

#include <string.h>

static inline guint hash_path(const void *parent, const void *region, const void *site)
{
	uint64_t mixed = (uintptr_t)parent * 31 + (uintptr_t)region * 7 + (uintptr_t)site;

	return (mixed * 0x9e3779b97f4a7c15) >> 32;
}

static guint hash_node(const void *key)
{
	const struct call_node *node = key;

	return hash_path(node->parent, node->region, node->site);
}

static gboolean same_node(const void *left, const void *right)
{
	const struct call_node *a = left, *b = right;

	return a->parent == b->parent && a->region == b->region && a->site == b->site;
}

static guint hash_place(const void *key)
{
	const struct place *place = key;

	return hash_path(NULL, place->region, place->site);
}

static gboolean same_place(const void *left, const void *right)
{
	const struct place *a = left, *b = right;

	return a->region == b->region && a->site == b->site && a->activity == b->activity;
}

char *region_describe(const struct region *region)
{
	if (!*region->file || strstr(region->name, " @"))
		return g_strdup(region->name);
	if (!region->line)
		return g_strdup_printf("%s at %s", region->name, region->file);
	return g_strdup_printf("%s at %s:%u", region->name, region->file, region->line);
}

static enum call_kind kind_of(const struct region *region)
{
	static const struct {
		enum activity activity;
		const char *pattern;
		enum call_kind kind;
	} kinds[] = {
		{ ACTIVITY_MPI, "MPI_Init", CALL_MPI_INIT },
		{ ACTIVITY_MPI, "MPI_Init_thread", CALL_MPI_INIT },
		{ ACTIVITY_OTHER, REGION_CONSTRUCTORS, CALL_CONSTRUCTORS },
		{ ACTIVITY_UNKNOWN, REGION_SUSPENDED, CALL_SUSPENSION },
		{ ACTIVITY_MPI, "MPI_Finalize", CALL_MPI_FINALIZE },
		{ ACTIVITY_MPI, "MPI_Test*", CALL_MPI_POLL },
		{ ACTIVITY_MPI, "MPI_I*probe", CALL_MPI_POLL },
		{ ACTIVITY_MPI, "MPI_Request_get_status", CALL_MPI_POLL },
		{ ACTIVITY_MPI, "MPI_Win_test", CALL_MPI_POLL },
		{ ACTIVITY_MPI, "MPI_I*recv", CALL_MPI_POST_RECEIVE },
		{ ACTIVITY_MPI, "MPI_File_*_all*", CALL_PLAIN },
		{ ACTIVITY_MPI, "MPI_File_*_ordered*", CALL_PLAIN },
		{ ACTIVITY_MPI, "MPI_File_read*", CALL_MPI_FILE_ALONE },
		{ ACTIVITY_MPI, "MPI_File_write*", CALL_MPI_FILE_ALONE },
		{ ACTIVITY_SYNC, "*poll*", CALL_DESCRIPTOR_POLL },
		{ ACTIVITY_SYNC, "*select", CALL_DESCRIPTOR_POLL },
		{ ACTIVITY_SYNC, "*cond_*wait", CALL_CONDITION_WAIT },
		{ ACTIVITY_SYNC, "cnd_*wait", CALL_CONDITION_WAIT },
		{ ACTIVITY_SYNC, "*lock", CALL_LOCK },
		{ ACTIVITY_SYNC, "pthread_barrier_wait", CALL_THREAD_BARRIER },
		{ ACTIVITY_SYNC, "*omp critical*", CALL_LOCK },
		{ ACTIVITY_GPU, "clGet*IDs", CALL_DEVICE_START },
		{ ACTIVITY_GPU, "clCreateContext*", CALL_DEVICE_START },
		{ ACTIVITY_GPU, "cuInit", CALL_DEVICE_START },
		{ ACTIVITY_GPU, "*Node*", CALL_PLAIN },
		{ ACTIVITY_GPU, "*HostFunc*", CALL_PLAIN },
		{ ACTIVITY_GPU, "*Synchronize*", CALL_DEVICE_WAIT },
		{ ACTIVITY_GPU, "clFinish", CALL_DEVICE_WAIT },
		{ ACTIVITY_GPU, "clWaitForEvents", CALL_DEVICE_WAIT },
		{ ACTIVITY_GPU, "*Query*", CALL_DEVICE_POLL },
		{ ACTIVITY_GPU, "clGetEventInfo", CALL_DEVICE_POLL },
		{ ACTIVITY_GPU, "cudaFree", CALL_DEVICE_FREE },
		{ ACTIVITY_GPU, "cuMemFree_v2", CALL_DEVICE_FREE },
		{ ACTIVITY_GPU, "*Launch*", CALL_DEVICE_LAUNCH },
		{ ACTIVITY_GPU, "*Memset*", CALL_DEVICE_LAUNCH },
		{ ACTIVITY_GPU, "clEnqueue*Kernel", CALL_DEVICE_LAUNCH },
		{ ACTIVITY_GPU, "clEnqueue*Fill*", CALL_DEVICE_LAUNCH },
		{ ACTIVITY_GPU, "clEnqueueTask", CALL_DEVICE_LAUNCH },
		{ ACTIVITY_GPU, "clEnqueueBarrier*", CALL_PLAIN },
		{ ACTIVITY_GPU, "clEnqueueMarker*", CALL_PLAIN },
		{ ACTIVITY_GPU, "clEnqueue*", CALL_DEVICE_COPY },
		{ ACTIVITY_GPU, "*Memcpy*", CALL_DEVICE_COPY },
	};

	if (region->paradigm == OTF2_PARADIGM_OPENMP &&
	    (region->role == OTF2_REGION_ROLE_BARRIER ||
	     region->role == OTF2_REGION_ROLE_IMPLICIT_BARRIER))
		return CALL_TEAM_BARRIER;
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (kinds[i].activity == region->activity &&
		    g_pattern_match_simple(kinds[i].pattern, region->name))
			return kinds[i].kind;
	return CALL_PLAIN;
}

static bool matches_any(const char *const *patterns, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (g_pattern_match_simple(patterns[i], name))
			return true;
	return false;
}

/* Whether the call blocks until others act, and the analysis does not work out for whom. */
static bool may_wait_unseen(const struct place *place)
{
	static const char *const mpi_calls[] = {
		"MPI_Win_lock*",    "MPI_Comm_spawn*",        "MPI_Comm_accept",
		"MPI_Comm_connect", "MPI_Comm_create_*group", "MPI_Intercomm_create*",
	};
	static const char *const sync_calls[] = { "*wait*",  "*poll",  "*select", "accept*",
						  "connect", "system", "pclose" };
	const char *name = place->region->name;

	if (place->activity == ACTIVITY_MPI)
		return place->kind == CALL_MPI_POLL ||
		       matches_any(mpi_calls, G_N_ELEMENTS(mpi_calls), name);
	return place->activity == ACTIVITY_SYNC &&
	       matches_any(sync_calls, G_N_ELEMENTS(sync_calls), name);
}

/* The program's own functions are known by where they are; wrapped calls, by who makes them. */
static char *describe_site(const struct call_node *node)
{
	if (!node->region)
		return g_strdup("(outside traced calls)");
	if (node->site && !(node->is_own_code && *node->region->file))
		return g_strdup(node->site);
	if (node->is_own_code || *node->region->file || !node->parent->region)
		return region_describe(node->region);
	return g_strdup(node->parent->place->site);
}

static struct place *place_of(struct calltree *tree, const struct call_node *node)
{
	g_autofree char *site = describe_site(node);
	struct place wanted = { node->region, g_string_chunk_insert_const(tree->sites, site),
				node->activity };
	struct place *place = g_hash_table_lookup(tree->place_set, &wanted);

	if (place)
		return place;
	wanted.index = tree->places->len;
	wanted.kind = node->region ? kind_of(node->region) : CALL_PLAIN;
	wanted.may_wait_unseen = node->region && may_wait_unseen(&wanted);
	place = g_memdup(&wanted, sizeof(wanted));
	g_ptr_array_add(tree->places, place);
	g_hash_table_add(tree->place_set, place);
	return place;
}

/* The program's own: an instrumented callback, an annotation, and the I/O that MPI-IO is made of.
 */
static bool is_library_work(const struct call_node *node)
{
	const struct call_node *outer = node->parent->owner;
	const struct region *region = node->region;

	if (region->activity == ACTIVITY_UNKNOWN || region->activity == ACTIVITY_MPI ||
	    (region->activity == ACTIVITY_COMPUTE && (region->paradigm == OTF2_PARADIGM_COMPILER ||
						      region->paradigm == OTF2_PARADIGM_USER)))
		return false;
	return outer->place->kind == CALL_CONSTRUCTORS || outer->activity == ACTIVITY_GPU ||
	       (outer->region && outer->region->activity == ACTIVITY_MPI &&
		!g_str_has_prefix(outer->region->name, "MPI_File"));
}

static enum activity activity_of(const struct call_node *node)
{
	if (!node->region)
		return ACTIVITY_COMPUTE;
	if (node->region->activity != ACTIVITY_UNKNOWN && node->parent->activity == ACTIVITY_MPI)
		return ACTIVITY_MPI;
	return node->owner == node ? node->region->activity : node->owner->activity;
}

static struct call_node *add_node(struct calltree *tree, const struct call_node *wanted)
{
	struct call_node *node = g_new(struct call_node, 1);

	*node = *wanted;
	node->id = tree->nodes->len;
	node->owner = node->region && is_library_work(node) ? node->parent->owner : node;
	node->activity = activity_of(node);
	node->is_own_code = node->activity == ACTIVITY_COMPUTE;
	node->is_sampled = node->is_own_code &&
			   !(tree->is_sampled_by_default && node->region &&
			     node->region->paradigm == OTF2_PARADIGM_COMPILER &&
			     !g_str_equal(node->region->description, DESCRIPTION_PATCHED));
	node->place = place_of(tree, node);
	g_ptr_array_add(tree->nodes, node);
	g_hash_table_add(tree->node_set, node);
	return node;
}

struct calltree *calltree_new(const struct trace *trace)
{
	struct calltree *tree = g_new0(struct calltree, 1);

	tree->nodes = g_ptr_array_new_with_free_func(g_free);
	tree->places = g_ptr_array_new_with_free_func(g_free);
	tree->node_set = g_hash_table_new(hash_node, same_node);
	tree->place_set = g_hash_table_new(hash_place, same_place);
	tree->sites = g_string_chunk_new(1 << 12);
	tree->is_sampled_by_default = trace->is_sampled_by_default;
	tree->context_nodes = g_ptr_array_new();
	g_ptr_array_set_size(tree->context_nodes, trace->contexts->len);
	add_node(tree, &(struct call_node){ .activity = ACTIVITY_COMPUTE });
	return tree;
}

void calltree_free(struct calltree *tree)
{
	g_hash_table_unref(tree->node_set);
	g_hash_table_unref(tree->place_set);
	g_ptr_array_unref(tree->nodes);
	g_ptr_array_unref(tree->places);
	g_ptr_array_unref(tree->context_nodes);
	g_string_chunk_free(tree->sites);
	g_free(tree);
}

struct call_node *calltree_child(struct calltree *tree, const struct call_node *parent,
				 const struct region *region, const char *site)
{
	struct call_node **recent =
		&tree->recent[hash_path(parent, region, site) % CALLTREE_RECENT];
	struct call_node *node = *recent;

	if (node && node->parent == parent && node->region == region && node->site == site)
		return node;

	struct call_node wanted = { parent, region, site };
	node = g_hash_table_lookup(tree->node_set, &wanted);
	*recent = node ? node : add_node(tree, &wanted);
	return *recent;
}

struct call_node *calltree_context(struct calltree *tree, const struct calling_context *context)
{
	void **known = tree->context_nodes->pdata;
	GSList *missing = NULL;

	for (; context && !known[context->index]; context = context->parent)
		missing = g_slist_prepend(missing, (void *)context);

	struct call_node *node = context ? known[context->index] : calltree_node(tree, 0);
	for (; missing; missing = g_slist_delete_link(missing, missing)) {
		context = missing->data;
		node = calltree_child(tree, node, context->region, NULL);
		known[context->index] = node;
	}
	return node;
}

static void add_totals(struct call_totals *sum, const struct call_totals *part)
{
	sum->calls += part->calls;
	sum->exclusive += part->exclusive;
	sum->before += part->before;
	sum->waiting += part->waiting;
	sum->critical += part->critical;
	sum->critical_before += part->critical_before;
}

static int shortest_first(const void *left, const void *right)
{
	const struct call_node *a = *(struct call_node *const *)left;
	const struct call_node *b = *(struct call_node *const *)right;

	if (a->inclusive != b->inclusive)
		return a->inclusive < b->inclusive ? -1 : 1;
	return a->id > b->id ? -1 : 1;
}

void calltree_finish(struct calltree *tree)
{
	g_autoptr(GPtrArray) sorted = g_ptr_array_sized_new(tree->nodes->len);

	for (guint id = tree->nodes->len; id-- > 0;) {
		struct call_node *node = calltree_node(tree, id);

		node->inclusive += node->totals.exclusive;
		add_totals(&node->owner->place->totals, &node->totals);
		if (node->owner != node)
			node->owner->place->totals.calls -= node->totals.calls;
		if (!node->parent)
			continue;
		calltree_node(tree, node->parent->id)->inclusive += node->inclusive;
		g_ptr_array_add(sorted, node);
	}
	g_ptr_array_sort(sorted, shortest_first);
	for (guint i = 0; i < sorted->len; i++) {
		struct call_node *node = sorted->pdata[i];
		struct call_node *parent = calltree_node(tree, node->parent->id);

		node->next_sibling = parent->first_child;
		parent->first_child = node;
	}
}

const struct call_node *calltree_next(const struct call_node *node, bool descend, uint32_t *depth)
{
	if (descend && node->first_child) {
		++*depth;
		return node->first_child;
	}
	for (; node && !node->next_sibling; node = node->parent)
		--*depth;
	return node ? node->next_sibling : NULL;
}
