#include "tools/convert/interfaces/observations/metrics.h"

#include "shim/format/observations.h"
#include "tools/convert/unify/registry.h"
#include "tools/otf2/vocabulary.h"

enum {
	NANO = -9
};

static void clear_counter(void *counter)
{
	g_free((char *)((struct metric_description *)counter)->name);
}

void metrics_init(struct metrics *metrics)
{
	metrics->counters = g_array_new(FALSE, FALSE, sizeof(struct metric_description));
	g_array_set_clear_func(metrics->counters, clear_counter);
}

void metrics_clear(struct metrics *metrics)
{
	g_array_unref(metrics->counters);
}

void metrics_define(struct metrics *metrics, const struct record *record)
{
	const struct counter_definition *definition = record_as(record, struct counter_definition);

	if (!definition || metrics->counters->len == JOB_MAX_COUNTERS)
		return;

	struct metric_description counter = {
		.name = g_strdup(record_text(record, sizeof *definition)),
		.description = METRIC_PERF_EVENT,
		.unit = definition->in_nanoseconds ? "s" : "#",
		.mode = OTF2_METRIC_ACCUMULATED_START,
		.value_type = OTF2_TYPE_UINT64,
		.exponent = definition->in_nanoseconds ? NANO : 0,
	};
	g_array_append_val(metrics->counters, counter);
}

static struct metric_description size_of_process(const char *name)
{
	return (struct metric_description){ name, METRIC_OF_PROCESS, "Bytes",
					    OTF2_METRIC_ABSOLUTE_POINT, OTF2_TYPE_UINT64 };
}

void metrics_register(struct metrics *metrics, struct registry *registry)
{
	const struct metric_description *counters = (const void *)metrics->counters->data;
	const struct metric_description usage[] = {
		{ METRIC_CPU_TIME, METRIC_OF_PROCESS, "s", OTF2_METRIC_ACCUMULATED_START,
		  OTF2_TYPE_UINT64, NANO },
		size_of_process(METRIC_RESIDENT),
	};
	uint8_t count = (uint8_t)metrics->counters->len;

	if (count) {
		metrics->at_edges = registry_metric_class(registry, counters, count,
							  OTF2_METRIC_SYNCHRONOUS_STRICT);
		metrics->alone =
			registry_metric_class(registry, counters, count, OTF2_METRIC_ASYNCHRONOUS);
	}
	if (metrics->has_usage)
		metrics->usage = registry_metric_class(registry, usage, G_N_ELEMENTS(usage),
						       OTF2_METRIC_ASYNCHRONOUS);
	if (metrics->has_heap)
		metrics->heap = registry_metric(registry, size_of_process(METRIC_HEAP));
}

static void write_values(struct track *track, OTF2_MetricRef metric, const OTF2_MetricValue *values,
			 size_t count)
{
	static const OTF2_Type types[] = { [0 ... JOB_MAX_COUNTERS - 1] = OTF2_TYPE_UINT64 };

	OTF2_EvtWriter_Metric(track->writer, NULL, track->now, metric, (uint8_t)count, types,
			      values);
}

static void take_counters(const struct metrics *metrics, struct counter_values *latest,
			  struct track *track, const struct record *record)
{
	const uint64_t *values = record->payload;
	size_t count = metrics->counters->len;

	if (!count || record->size < count * sizeof *values)
		return;
	/* An estimate may fall, and a signal handler's reading may stand before an earlier one. */
	for (size_t i = 0; i < count; i++)
		latest->values[i].unsigned_int = MAX(latest->values[i].unsigned_int, values[i]);
	latest->known = true;
	if (record->kind == EVENT_COUNTERS_ALONE)
		write_values(track, metrics->alone, latest->values, count);
}

void metrics_event(const struct metrics *metrics, struct counter_values *latest,
		   struct track *track, const struct record *record)
{
	if (record->kind == EVENT_COUNTERS || record->kind == EVENT_COUNTERS_ALONE)
		take_counters(metrics, latest, track, record);
	else if (record->kind == EVENT_USAGE && metrics->has_usage &&
		 record_as(record, struct usage))
		write_values(track, metrics->usage, record->payload, 2);
	else if (record->kind == EVENT_HEAP_SIZE && metrics->has_heap &&
		 record_as(record, uint64_t))
		write_values(track, metrics->heap, record->payload, 1);
}

void metrics_write_edge(const struct metrics *metrics, const struct counter_values *latest,
			struct track *track)
{
	if (latest->known)
		write_values(track, metrics->at_edges, latest->values, metrics->counters->len);
}
