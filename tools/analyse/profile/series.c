#include "tools/analyse/profile/series.h"

#include <math.h>

enum {
	MOST_POINTS = 100000,
	MOST_SLOTS = 1000,
};

static const struct series_point none = { 0, NAN };

static void free_series(void *series)
{
	g_free(((struct series *)series)->slots);
	g_free(series);
}

struct series_set *series_set_new(struct run *run)
{
	const struct trace *trace = run->trace;
	struct series_set *set = g_new(struct series_set, 1);
	uint64_t most_series = (uint64_t)trace->locations->len * trace->metrics->len;

	set->run = run;
	set->all = g_ptr_array_new_with_free_func(free_series);
	set->latest = g_new0(struct series *, trace->metrics->len);
	set->slot_count = CLAMP(MOST_POINTS / MAX(most_series, 1), 1, MOST_SLOTS);
	set->slot_length =
		selection_overlap(run->selection, 0, trace->duration) / set->slot_count + 1;
	return set;
}

void series_set_free(struct series_set *set)
{
	g_ptr_array_unref(set->all);
	g_free(set->latest);
	g_free(set);
}

static struct series *series_of(struct series_set *set, const struct event *event)
{
	const struct metric *metric = event->metric.metric;
	struct series **latest = &set->latest[metric->index];
	const struct location *owner = metric->is_of_process
					       ? event->location->process->locations->pdata[0]
					       : event->location;

	if (*latest && (*latest)->owner == owner)
		return *latest;
	*latest = g_new(struct series, 1);
	**latest = (struct series){ metric,   owner,
				    INFINITY, -INFINITY,
				    none,     none,
				    none,     g_new(struct series_slot, set->slot_count) };
	for (guint i = 0; i < set->slot_count; i++)
		(*latest)->slots[i] = (struct series_slot){ none, none };
	g_ptr_array_add(set->all, *latest);
	return *latest;
}

static void keep_later(struct series_point *kept, struct series_point point)
{
	if (point.time >= kept->time)
		*kept = point;
}

void series_set_add(struct series_set *set, const struct event *event)
{
	const struct selection *selection = set->run->selection;
	struct series_point point = { event->time, event->metric.value };

	if (!isfinite(point.value) || !set->run->threads[event->location->index].selected)
		return;

	struct series *series = series_of(set, event);
	if (point.time < selection->from)
		keep_later(&series->before, point);
	if (point.time > selection->to &&
	    (isnan(series->after.value) || point.time < series->after.time))
		series->after = point;
	if (!selection_covers(selection, point.time))
		return;

	struct series_slot *slot = &series->slots[MIN(
		(point.time - selection->from) / set->slot_length, set->slot_count - 1)];
	series->least = MIN(series->least, point.value);
	series->most = MAX(series->most, point.value);
	keep_later(&series->last, point);
	keep_later(&slot->last, point);
	if (isnan(slot->largest.value) || point.value >= slot->largest.value)
		slot->largest = point;
}

char *series_owner_label(const struct series *series, const struct run *run)
{
	return series->metric->is_of_process ? g_strdup(series->owner->process->label)
					     : run_thread_label(run, series->owner->index);
}

void series_set_share(struct series_set *set, struct share *share)
{
	struct series series;

	for (guint i = 0; delivery_item(&share->delivery, set->all, i, &series, sizeof series);
	     i++) {
		share_member(share, set->run->trace->metrics, series.metric);
		share_member(share, set->run->trace->locations, series.owner);
		if (share_receives(share)) {
			series.slots = g_new(struct series_slot, set->slot_count);
			g_ptr_array_add(set->all, g_memdup(&series, sizeof series));
		}
		packet_bytes(share->delivery.packet, series.slots,
			     set->slot_count * sizeof *series.slots);
	}
}
