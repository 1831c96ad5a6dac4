/* Tables of regions and call paths. */
#include "tools/report/catalogue.h"

#include "tools/analyse/causes/path_steps.h"
#include "tools/analyse/profile/profile.h"

static void add_spread(struct table *table, const struct analysis *analysis,
		       const struct region *region)
{
	struct spread spread = profile_spread(analysis->parts.profile, region);

	if (spread.members < 2) {
		table_empty(table, 4);
		return;
	}
	table_time(table, spread.least);
	table_number(table, seconds_of(spread.sum) / spread.members);
	table_time(table, spread.most);
	catalogue_rank(table, analysis,
		       analysis->parts.run->trace->processes->pdata[spread.most_member]);
}

static void add_calls(struct table *table, const struct region_profile *profile, uint64_t calls)
{
	if (profile->unplaced_calls)
		table_empty(table, 1);
	else
		table_count(table, calls);
}

static void fill_regions(struct table *table, const struct analysis *analysis)
{
	for (guint i = 0; i < analysis->parts.run->trace->regions->len; i++) {
		const struct region *region = analysis->parts.run->trace->regions->pdata[i];
		const struct region_profile *profile = &analysis->parts.profile->regions[i];

		if (!profile->calls && !profile->inclusive && !profile->unplaced_calls)
			continue;
		table_text(table, region->name);
		table_take_text(table, region_describe(region));
		add_calls(table, profile, profile->calls);
		/* Samples do not count calls. */
		if (profile->calls)
			add_calls(table, profile, profile->calls);
		else
			table_empty(table, 1);
		table_time(table, profile->inclusive);
		table_time(table, profile->exclusive);
		add_spread(table, analysis, region);
		add_calls(table, profile, profile->counted_calls);
		table_text(table, *region->file ? region->file : NULL);
		if (region->line)
			table_count(table, region->line);
		else
			table_empty(table, 1);
	}
}

const struct table_kind regions_table = {
	.name = "regions",
	.title = "Profile",
	.explanation = "Exclusive time leaves out callees. Min, mean and max are exclusive time "
		       "per rank or process.",
	.columns =
		(const struct column[]){
			{ "name", NULL, CELL_TEXT },
			{ NULL, "region", CELL_TEXT },
			{ "calls", NULL, CELL_COUNT },
			{ NULL, "calls", CELL_COUNT },
			{ "inclusive_seconds", "inclusive", CELL_SECONDS },
			{ "exclusive_seconds", "exclusive", CELL_SECONDS },
			{ "min_seconds", "min", CELL_SECONDS },
			{ "mean_seconds", "mean", CELL_SECONDS },
			{ "max_seconds", "max", CELL_SECONDS },
			{ "max_rank", "max on", CELL_INTEGER },
			{ "counted_calls", NULL, CELL_COUNT },
			{ "file", NULL, CELL_TEXT },
			{ "line", NULL, CELL_INTEGER },
			{ 0 },
		},
	.fill = fill_regions,
	.order = "exclusive_seconds",
	.needs_only_profile = true,
};

/* A parent comes before its children in this order, so any first few form a tree. */
static int longest_first(const void *left, const void *right)
{
	const struct call_node *a = *(struct call_node *const *)left;
	const struct call_node *b = *(struct call_node *const *)right;

	if (a->inclusive != b->inclusive)
		return a->inclusive > b->inclusive ? -1 : 1;
	return (a->id > b->id) - (a->id < b->id);
}

/* By node id: whether it is among the table's limit of longest call paths. */
static bool *choose_paths(struct table *table, const struct calltree *tree)
{
	g_autoptr(GPtrArray) nodes = g_ptr_array_new();
	bool *chosen = g_new0(bool, tree->nodes->len);
	bool *used = g_new0(bool, tree->nodes->len);

	for (guint id = tree->nodes->len - 1; id > 0; id--) {
		struct call_node *node = calltree_node(tree, id);

		if (!used[id] && !node->inclusive && !node->totals.calls)
			continue;
		used[node->parent->id] = true;
		g_ptr_array_add(nodes, node);
	}
	g_free(used);
	g_ptr_array_sort(nodes, longest_first);
	for (guint i = 0; i < MIN(nodes->len, table->limit); i++)
		chosen[((struct call_node *)nodes->pdata[i])->id] = true;
	table->omitted = nodes->len - MIN(nodes->len, table->limit);
	return chosen;
}

static void fill_tree(struct table *table, const struct analysis *analysis)
{
	g_autofree bool *chosen = choose_paths(table, analysis->parts.run->tree);
	uint32_t depth = 0;

	for (const struct call_node *node =
		     calltree_next(calltree_node(analysis->parts.run->tree, 0), true, &depth);
	     node; node = calltree_next(node, chosen[node->id], &depth)) {
		if (!chosen[node->id])
			continue;
		table_count(table, node->id);
		table_count(table, node->parent->id);
		table_count(table, depth - 1);
		table_text(table, node->region->name);
		table_text(table, node->site);
		table_text(table, activity_key(node->activity));
		table_count(table, node->totals.calls);
		table_time(table, node->inclusive);
		table_time(table, node->totals.exclusive);
	}
}

const struct table_kind tree_table = {
	.name = "tree",
	.title = "Call paths",
	.columns =
		(const struct column[]){
			{ "id", NULL, CELL_INTEGER },
			{ "parent", NULL, CELL_INTEGER },
			{ "depth", NULL, CELL_INTEGER },
			{ "name", "call", CELL_TEXT },
			{ "site", "from", CELL_TEXT },
			{ "activity", NULL, CELL_TEXT },
			{ "calls", "calls", CELL_COUNT },
			{ "inclusive_seconds", "inclusive", CELL_SECONDS },
			{ "exclusive_seconds", "exclusive", CELL_SECONDS },
			{ 0 },
		},
	.fill = fill_tree,
	.layout = LAYOUT_TREE,
	.needs_only_profile = true,
	.is_detail = true,
};

static void fill_critical_path(struct table *table, const struct analysis *analysis)
{
	const GArray *steps = analysis->path_steps;

	for (guint i = 0; i < steps->len; i++) {
		const struct path_step *step = &g_array_index(steps, struct path_step, i);

		table_text(table, step->name);
		table_text(table, step->site);
		table_time(table, step->time);
		table_number(table, step->share);
		if (step->imbalance == UNKNOWN)
			table_empty(table, 1);
		else
			table_time(table, step->imbalance);
		table_text(table, step->kind);
		catalogue_launch(table, step->launch);
	}
}

const struct table_kind critical_path_table = {
	.name = "critical_path",
	.title = "Critical path",
	.explanation = "Only this work sets the length of the run. Imbalance is what sharing it "
		       "evenly would save.",
	.columns =
		(const struct column[]){
			{ "name", "in", CELL_TEXT },
			{ "site", "site", CELL_TEXT },
			{ "seconds", "time", CELL_SECONDS },
			{ "share", "share", CELL_SHARE },
			{ "imbalance_seconds", "imbalance", CELL_SECONDS },
			{ "kind", NULL, CELL_TEXT },
			{ "launch", "launch", CELL_INTEGER },
			{ 0 },
		},
	.fill = fill_critical_path,
	.order = "seconds",
};
