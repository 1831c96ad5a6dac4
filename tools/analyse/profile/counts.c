#include "tools/analyse/profile/counts.h"

#include <math.h>

enum {
	MOST_COUNTERS = 64
};

struct counts *counts_new(const struct run *run, const struct attribution *attribution)
{
	const GPtrArray *metrics = run->trace->metrics;
	struct counts *counts = g_new0(struct counts, 1);

	counts->run = run;
	counts->attribution = attribution;
	counts->counters = g_ptr_array_new();
	counts->counter_of_metric = g_new(int, metrics->len);
	for (guint i = 0; i < metrics->len; i++) {
		const struct metric *metric = metrics->pdata[i];
		bool counts_work = metric->mode == OTF2_METRIC_ACCUMULATED_START &&
				   metric->is_at_calls && counts->counters->len < MOST_COUNTERS;

		counts->counter_of_metric[i] = counts_work ? (int)counts->counters->len : -1;
		if (counts_work)
			g_ptr_array_add(counts->counters, (void *)metric);
	}
	counts->by_node = g_array_new(FALSE, TRUE, sizeof(double));
	counts->latest = g_new0(double, counts->counters->len);
	counts->unsampled = g_new0(double, counts->counters->len);
	if (!counts->counters->len)
		g_clear_pointer(&counts, counts_free);
	return counts;
}

void counts_free(struct counts *counts)
{
	g_ptr_array_unref(counts->counters);
	g_array_unref(counts->by_node);
	g_free(counts->counter_of_metric);
	g_free(counts->latest);
	g_free(counts->unsampled);
	g_free(counts);
}

void counts_begin_thread(struct counts *counts)
{
	counts->current = calltree_node(counts->run->tree, 0);
	for (guint i = 0; i < counts->counters->len; i++)
		counts->latest[i] = 0;
}

static double *row_of(struct counts *counts, const struct call_node *node)
{
	guint width = counts->counters->len;

	if (counts->by_node->len <= node->id * width)
		g_array_set_size(counts->by_node, (node->id + 1) * width);
	return &g_array_index(counts->by_node, double, (size_t)node->id *width);
}

static void settle(struct counts *counts, const struct call_node *node)
{
	double *row = row_of(counts, node);

	for (guint i = 0; i < counts->counters->len; i++) {
		row[i] += counts->unsampled[i];
		counts->unsampled[i] = 0;
	}
}

static void add_value(struct counts *counts, const struct event *event)
{
	const struct run *run = counts->run;
	int counter = counts->counter_of_metric[event->metric.metric->index];

	if (counter < 0 || !isfinite(event->metric.value))
		return;

	double rise = event->metric.value - counts->latest[counter];
	counts->latest[counter] = event->metric.value;
	if (rise <= 0 || !run->threads[event->location->index].selected ||
	    !selection_covers(run->selection, event->time))
		return;
	if ((counts->current->is_sampled && counts->attribution->sampled) ||
	    !counts->current->parent)
		counts->unsampled[counter] += rise;
	else
		row_of(counts, counts->current)[counter] += rise;
}

void counts_add(struct counts *counts, const struct event *event)
{
	const struct attribution *attribution = counts->attribution;

	if (event->kind == EVENT_METRIC) {
		add_value(counts, event);
	} else if (event->kind == EVENT_SAMPLE && attribution->latest_sample) {
		settle(counts, attribution->latest_sample);
	} else if (event->kind <= EVENT_LEAVE) {
		const struct call_node *call =
			event->kind == EVENT_ENTER ? attribution->current : counts->current;

		if (call->is_own_code || !attribution->sampled)
			settle(counts, counts->current);
		counts->current = attribution->current;
	}
}

void counts_end_thread(struct counts *counts)
{
	settle(counts, counts->current);
}

struct region_count *counts_by_region(const struct counts *counts, guint counter)
{
	const struct calltree *tree = counts->run->tree;
	guint outside = counts->run->trace->regions->len, width = counts->counters->len;
	struct region_count *regions = g_new0(struct region_count, outside + 1);
	g_autofree double *beneath = g_new0(double, tree->nodes->len);

	for (guint id = counts->by_node->len / width; id--;) {
		const struct call_node *node = calltree_node(tree, id), *outer = node->parent;
		struct region_count *region =
			&regions[node->region ? node->region->index : outside];
		double own = g_array_index(counts->by_node, double, id *width + counter);

		region->exclusive += own;
		beneath[id] += own;
		if (outer)
			beneath[outer->id] += beneath[id];
		/* A recursive call is already part of the outer one. */
		while (outer && outer->region != node->region)
			outer = outer->parent;
		if (!outer)
			region->inclusive += beneath[id];
	}
	return regions;
}

void counts_share(struct counts *counts, struct share *share)
{
	for (guint id = 0; id < share->nodes->len; id++) {
		double *row = row_of(counts, share->nodes->pdata[id]);

		for (guint i = 0; i < counts->counters->len; i++) {
			double count = row[i];

			share_value(share, count);
			row[i] += share_receives(share) ? count : 0;
		}
	}
}
