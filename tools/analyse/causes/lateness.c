#include "tools/analyse/causes/lateness.h"

struct lateness *lateness_new(struct run *run)
{
	struct lateness *lateness = g_new(struct lateness, 1);

	lateness->work = g_ptr_array_new_with_free_func(g_free);
	lateness->awaited = g_new0(uint64_t, run->trace->locations->len);
	lateness->stretches = stretches_new(run);
	lateness->latest = g_hash_table_new(NULL, NULL);
	return lateness;
}

void lateness_free(struct lateness *lateness)
{
	g_ptr_array_unref(lateness->work);
	g_free(lateness->awaited);
	stretches_free(lateness->stretches);
	g_hash_table_unref(lateness->latest);
	g_free(lateness);
}

static void take_node(struct call_node *node, uint32_t location, void *data)
{
	struct lateness *lateness = data;
	struct late_work *work = g_hash_table_lookup(lateness->latest, node->place);

	if (!node->pending.exclusive)
		return;
	if (!work || work->location != location) {
		work = g_memdup(&(struct late_work){ location, node->place }, sizeof *work);
		g_ptr_array_add(lateness->work, work);
		g_hash_table_insert(lateness->latest, node->place, work);
	}
	work->time += node->pending.exclusive;
	lateness->awaited[location] += node->pending.exclusive;
}

bool lateness_finish(struct lateness *lateness, GError **error)
{
	return stretches_attribute(lateness->stretches, "causes of waits", take_node, lateness,
				   error);
}
