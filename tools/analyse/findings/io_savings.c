#include "tools/analyse/findings/io_savings.h"

struct io_savings io_savings_begin(struct finder *finder)
{
	const struct calltree *tree = finder->run->tree;
	struct place_times *by_place = g_new0(struct place_times, tree->places->len);

	for (guint id = 1; id < tree->nodes->len; id++) {
		const struct call_node *node = calltree_node(tree, id);
		uint64_t promised =
			node->place->totals.exclusive
				? (uint64_t)((double)finder->promised_at[node->place->index] *
					     (double)node->totals.exclusive /
					     (double)node->place->totals.exclusive)
				: 0;

		for (const struct call_node *call = node; !call->is_own_code; call = call->parent) {
			by_place[call->place->index].all += node->totals.exclusive;
			by_place[call->place->index].critical += node->totals.critical;
			by_place[call->place->index].promised += promised;
		}
	}
	return (struct io_savings){ finder, by_place };
}

void io_savings_end(struct io_savings *savings)
{
	g_free(savings->by_place);
}

void io_savings_add(struct io_savings *savings, struct finding *finding, const struct place *place,
		    uint64_t time)
{
	const struct finder *finder = savings->finder;
	const struct place_times *times = &savings->by_place[place->index];
	uint64_t left = times->critical - MIN(times->promised, times->critical);
	uint64_t length = finder->results->path_length;
	double saving = (double)time * (double)left / (double)MAX(times->all, 1);

	finding->saving =
		MIN(finding->saving + (uint64_t)saving, length - MIN(finder->promised, length));
}

const char *io_savings_tell(struct io_savings *savings, struct finding *finding,
			    const struct place *place, const char *fix)
{
	struct finder *finder = savings->finder;

	finding->site = finding->cause_site = place->site;
	finding->cause = finder_site_function(finder, place->site);
	if (!finding->saving)
		return "";
	return finder_say(finder, " %s the run would end up to %s sooner.", fix,
			  finder_saving(finder, finding->saving));
}

const char *io_files_named(struct finder *finder, const struct io_file *file, bool has_others)
{
	return finder_say(finder, "%s%s", file->path, has_others ? " and other files" : "");
}
