/* Merges what the collectors stored into the threads' own events, and into their hosts' tracks. */
#include "tools/base/message.h"
#include "tools/base/text.h"
#include "tools/convert/interfaces/collected/hosts.h"
#include "tools/otf2/vocabulary.h"

struct state {
	struct conversion *conversion;
	GPtrArray *sources;
	OTF2_MetricRef cpu_state;
	OTF2_AttributeRef cpu, successor;
};

static void *start(struct conversion *conversion)
{
	struct state state = { conversion,
			       g_ptr_array_new_with_free_func((GDestroyNotify)source_free) };

	return g_memdup(&state, sizeof state);
}

static bool is_needed_here(const struct source *source)
{
	const GPtrArray *processes = source->collector->conversion->processes;

	for (guint i = 0; i < processes->len; i++)
		if (source_covers(source, processes->pdata[i]))
			return true;
	return process_is_own(source->collector);
}

static void unify(void *data)
{
	struct state *state = data;
	const GPtrArray *placeholders = state->conversion->placeholders;
	struct registry *registry = state->conversion->registry;

	for (guint i = 0; i < placeholders->len; i++) {
		struct process *process = placeholders->pdata[i];

		if (!(process->header->flags & SPOOL_COLLECTOR))
			continue;

		struct source *source = source_new(process);
		g_ptr_array_add(state->sources, source);
		if (is_needed_here(source))
			source_read(source);
		host_add(source);
		if (!source->last.has_switches)
			continue;
		state->cpu_state = registry_metric(
			registry, (struct metric_description){
					  METRIC_CPU_STATE, METRIC_CPU_STATE_MEANING, NULL,
					  OTF2_METRIC_ABSOLUTE_NEXT, OTF2_TYPE_UINT64 });
		state->cpu = registry_attribute(registry, ATTRIBUTE_CPU, OTF2_TYPE_UINT32);
		state->successor =
			registry_attribute(registry, ATTRIBUTE_SUCCESSOR, OTF2_TYPE_STRING);
	}
}

static void prepare(void *data)
{
	const struct state *state = data;
	const GPtrArray *processes = state->conversion->processes;

	for (guint i = 0; i < state->sources->len; i++) {
		host_place(state->sources->pdata[i]);
		for (guint j = 0; j < processes->len; j++)
			if (source_covers(state->sources->pdata[i], processes->pdata[j]))
				((struct process *)processes->pdata[j])
					->state[TRANSLATOR_collected] = state->sources->pdata[i];
	}
}

static const struct label *label_of(const struct source *source, uint32_t id, enum label_kind kind)
{
	const struct label *label = g_hash_table_lookup(source->labels, GUINT_TO_POINTER(id));

	return label && label->kind == kind ? label : NULL;
}

static void write_cpu_state(struct track *track, uint64_t value)
{
	const struct state *state = track->process->conversion->state[TRANSLATOR_collected];

	OTF2_EvtWriter_Metric(track->writer, track->attributes, track->now, state->cpu_state, 1,
			      &(OTF2_Type){ OTF2_TYPE_UINT64 },
			      &(OTF2_MetricValue){ .unsigned_int = value });
}

static void write_change(struct track *track, const struct source *source,
			 const struct cpu_state_change *change)
{
	const struct state *state = track->process->conversion->state[TRANSLATOR_collected];
	const struct label *successor = label_of(source, change->successor, LABEL_TASK);

	if (change->state == CPU_RUNNING)
		OTF2_AttributeList_AddUint32(track->attributes, state->cpu, change->cpu);
	if (successor)
		OTF2_AttributeList_AddStringRef(track->attributes, state->successor,
						successor->ref);
	write_cpu_state(track, change->state);
}

static void write_hit(struct track *track, const struct source *source, const struct record *record)
{
	const struct tracepoint_hit *hit = record->payload;
	const struct label *label = label_of(source, hit->label, LABEL_TRACEPOINT);
	size_t fields = (record->size - sizeof *hit) / sizeof *hit->fields;

	if (!label)
		return;
	for (size_t i = 0; i < MIN(fields, label->field_count); i++)
		if (!OTF2_AttributeList_TestAttributeByID(track->attributes, label->fields[i]))
			OTF2_AttributeList_AddInt64(track->attributes, label->fields[i],
						    hit->fields[i]);
	OTF2_EvtWriter_ParameterUnsignedInt(track->writer, track->attributes, track->now,
					    label->ref,
					    MIN(hit->nanoseconds, track->now - track->start));
}

static void write_reading(struct track *track, const struct source *source,
			  const struct sensor_value *reading)
{
	OTF2_MetricRef metric = GPOINTER_TO_UINT(
		g_hash_table_lookup(source->sensors, GUINT_TO_POINTER(reading->sensor)));

	if (metric)
		OTF2_EvtWriter_Metric(track->writer, NULL, track->now, metric - 1, 1,
				      &(OTF2_Type){ OTF2_TYPE_DOUBLE },
				      &(OTF2_MetricValue){ .floating_point = reading->value });
}

static void write_record(struct track *track, const struct source *source,
			 const struct record *record)
{
	if (record->kind == EVENT_CPU_STATE && source->last.has_switches &&
	    record_as(record, struct cpu_state_change))
		write_change(track, source, record->payload);
	else if (record->kind == EVENT_TRACEPOINT && record_as(record, struct tracepoint_hit))
		write_hit(track, source, record);
	else if (record->kind == EVENT_SENSOR_VALUE && record_as(record, struct sensor_value))
		write_reading(track, source, record->payload);
}

static void merge_until(struct track *track, OTF2_TimeStamp until)
{
	struct cursor *cursor = track->state[TRANSLATOR_collected];
	bool is_sensors = cursor->stream == STREAM_OF_SENSORS;

	for (; cursor->has_record; cursor_advance(cursor)) {
		OTF2_TimeStamp time = process_time(track->process, cursor->record.ticks);

		/* The first and last readings, which give the energy, lie just outside the job. */
		if (is_sensors)
			time = CLAMP(time, track->start, until);
		if (time > until)
			return;
		if (time < track->start)
			continue;
		/* What follows is of another thread with the same id. */
		if (cursor->record.kind == EVENT_THREAD_GONE) {
			cursor->has_record = false;
			return;
		}
		track->now = MAX(track->now, time);
		write_record(track, cursor->source, &cursor->record);
	}
}

static void begin_track(void *data, struct track *track)
{
	const struct process *process = track->process;
	const struct source *source = process->state[TRANSLATOR_collected];

	if (!source || !source->collector->spool || track->kind > STREAM_THREAD ||
	    (process != source->host && track->type != OTF2_LOCATION_TYPE_CPU_THREAD))
		return;

	struct cursor cursor =
		cursor_open(source, track->thread_id ?: process->header->identity.pid);
	track->state[TRANSLATOR_collected] = g_memdup(&cursor, sizeof cursor);
	track->merge = merge_until;
	if (source->last.has_switches && process != source->host)
		write_cpu_state(track, CPU_RUNNING);
}

static void settle_track(void *data, struct track *track)
{
	if (track->state[TRANSLATOR_collected])
		merge_until(track, track->process->end);
}

static void end_track(void *data, struct track *track)
{
	g_autofree struct cursor *cursor = track->state[TRANSLATOR_collected];

	if (cursor)
		spool_reader_close(&cursor->reader);
}

static void keep_most(struct packet *packet, uint32_t from, void *data)
{
	uint64_t *most = data, theirs = packet_number(packet, *most);

	*most = MAX(*most, theirs);
}

static void describe(void *data)
{
	const struct state *state = data;
	uint64_t most_ns = 0;

	for (guint i = 0; i < state->sources->len; i++) {
		const struct source *source = state->sources->pdata[i];
		struct process *holder = source->host ?: source_first_process(source);

		if (!holder || !process_is_own(holder) || !source->last.has_ended)
			continue;
		process_set_number(holder, PROPERTY_COLLECTOR_CPU, source->last.cpu_ns);
		process_set_number(holder, PROPERTY_LOST_KERNEL_RECORDS, source->last.lost_records);
		most_ns = MAX(most_ns, source->last.cpu_ns);
	}
	ranks_gather(state->conversion->ranks, keep_most, &most_ns);

	g_autofree char *time = text_seconds((double)most_ns / 1e9);
	if (!most_ns || state->conversion->request->quiet || !ranks_lead(state->conversion->ranks))
		return;
	if (state->sources->len == 1)
		message("1 collector used %s of CPU time", time);
	else
		message("%u collectors used up to %s of CPU time each", state->sources->len, time);
}

static void finish(void *data)
{
	g_ptr_array_unref(((struct state *)data)->sources);
	g_free(data);
}

const struct translator collected_translator = {
	.start = start,
	.unify = unify,
	.prepare = prepare,
	.begin_track = begin_track,
	.settle_track = settle_track,
	.end_track = end_track,
	.describe = describe,
	.finish = finish,
};
