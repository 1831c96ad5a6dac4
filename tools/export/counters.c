#include "tools/export/counters.h"

#include <math.h>

struct counter {
	uint64_t key; /* The index of its location, and that of its metric. */
	struct track track;
};

struct counters {
	struct canvas *canvas;
	GHashTable *by_key;
};

static guint hash_key(const void *key)
{
	uint64_t bits = *(const uint64_t *)key;

	return (bits >> 32) * 65599 + bits;
}

struct counters *counters_new(struct canvas *canvas)
{
	struct counters *counters = g_new(struct counters, 1);

	counters->canvas = canvas;
	counters->by_key = g_hash_table_new_full(hash_key, g_int64_equal, g_free, NULL);
	return counters;
}

void counters_free(struct counters *counters)
{
	g_hash_table_unref(counters->by_key);
	g_free(counters);
}

/* Viewers keep counters by process and name, so those of other threads say whose they are. */
static void start_track(struct counters *counters, struct track *track,
			const struct location *owner, const struct metric *metric)
{
	g_autofree char *name = owner->thread
					? g_strdup_printf("%s (%s)", metric->name, owner->name)
					: g_strdup(metric->name);

	track->process = canvas_process_id(owner->process);
	track->is_counter = true;
	track->name = canvas_label(counters->canvas, name);
	track->unit = canvas_label(counters->canvas, *metric->unit ? metric->unit : "value");
	canvas_add_track(counters->canvas, track);
}

void counters_add(struct counters *counters, const struct event *event)
{
	const struct metric *metric = event->metric.metric;
	const struct location *owner = event->location;

	if (!isfinite(event->metric.value))
		return;
	if (metric->is_of_process)
		owner = owner->process->locations->pdata[0];

	uint64_t key = (uint64_t)owner->index << 32 | metric->index;
	struct counter *counter = g_hash_table_lookup(counters->by_key, &key);
	if (!counter) {
		counter = g_new0(struct counter, 1);
		counter->key = key;
		g_hash_table_add(counters->by_key, counter);
		start_track(counters, &counter->track, owner, metric);
	}
	canvas_draw(counters->canvas, &(struct step){ STEP_COUNTER, &counter->track, event->time,
						      .value = event->metric.value });
}
