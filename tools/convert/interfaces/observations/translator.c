/* Translates samples, call stacks, counters and the heap's accounts. */
#include "tools/convert/core/translator.h"

#include "tools/base/text.h"
#include "tools/convert/core/stack.h"
#include "tools/convert/interfaces/observations/callers.h"
#include "tools/convert/interfaces/observations/contexts.h"
#include "tools/convert/interfaces/observations/heap.h"
#include "tools/convert/interfaces/observations/metrics.h"
#include "tools/convert/unify/registry.h"
#include "tools/otf2/vocabulary.h"

_Static_assert((int)SAMPLE_SLEPT == STATE_SLEPT && (int)SAMPLE_PREEMPTED == STATE_PREEMPTED &&
		       (int)SAMPLE_OF_CRASH == STATE_CRASHED,
	       "a sample's flags are written as they are stored");

struct state {
	struct conversion *conversion;
	struct contexts *contexts; /* NULL if no process has stacks. */
	bool calls_have_contexts;  /* Then no region has a plain Enter. */
	bool were_asked_for;
	uint32_t sample_hz;
	OTF2_AttributeRef weight, cpu_time, sample_state, cpus, caller;
};

struct observed_process {
	struct call_stacks *stacks;
	struct metrics metrics;
	struct heap_definition heap;
	GArray *heap_sites;
};

struct observed_track {
	struct context_writer *contexts; /* Or NULL. */
	bool calls_have_contexts;
	uint32_t next_enter_stack;       /* Or 0. */
	OTF2_StringRef next_sample_cpus; /* Or 0. */
	struct counter_values counters;
};

static void *start(struct conversion *conversion)
{
	return g_memdup(&(struct state){ conversion }, sizeof(struct state));
}

static struct observed_process *observed_process(struct process *process)
{
	struct observed_process *observed = process->state[TRANSLATOR_observations];

	if (!observed) {
		observed = g_new0(struct observed_process, 1);
		observed->stacks = call_stacks_new();
		observed->heap_sites =
			g_array_new(FALSE, FALSE, sizeof(struct heap_site_definition));
		metrics_init(&observed->metrics);
		process->state[TRANSLATOR_observations] = observed;
	}
	return observed;
}

static void define_own(struct observed_process *observed, const struct record *record)
{
	if (record->kind == DEFINE_COUNTER) {
		metrics_define(&observed->metrics, record);
	} else if (record->kind == DEFINE_USAGE_WANTED) {
		observed->metrics.has_usage = true;
	} else if (record->kind == DEFINE_HEAP && record_as(record, struct heap_definition)) {
		observed->heap = *(const struct heap_definition *)record->payload;
		observed->metrics.has_heap = true;
	} else if (record->kind == DEFINE_HEAP_SITE &&
		   record_as(record, struct heap_site_definition)) {
		g_array_append_vals(observed->heap_sites, record->payload, 1);
	} else {
		call_stacks_define(observed->stacks, record);
	}
}

static bool is_job_wide(unsigned kind)
{
	return kind == DEFINE_STACKS_WANTED;
}

static void define(void *data, struct process *process, const struct record *record)
{
	struct state *state = data;

	if (!is_job_wide(record->kind)) {
		define_own(observed_process(process), record);
	} else if (record_as(record, struct stacks_wanted)) {
		const struct stacks_wanted *wanted = record->payload;

		state->contexts = state->contexts ?: contexts_new(state->conversion->registry);
		state->sample_hz = MAX(state->sample_hz, wanted->sample_hz);
		state->calls_have_contexts |= !(wanted->flags & STACKS_KEEP_PLAIN_CALLS);
		state->were_asked_for |= !(wanted->flags & STACKS_BY_DEFAULT);
	}
}

static bool only_adds(unsigned kind)
{
	return kind == DEFINE_STACK_FUNCTION || kind == DEFINE_STACK || kind == DEFINE_HEAP_SITE;
}

static void take_over(void *data, struct process *process, void *earlier_data,
		      struct process *earlier)
{
	struct state *state = data, *earlier_state = earlier_data;

	if (earlier_state->contexts) {
		contexts_free(state->contexts);
		state->contexts = g_steal_pointer(&earlier_state->contexts);
	}
	call_stacks_take_over(observed_process(process)->stacks, observed_process(earlier)->stacks);
}

static void prepare(void *data)
{
	struct state *state = data;
	struct conversion *conversion = state->conversion;

	if (state->sample_hz) {
		state->weight = registry_attribute(conversion->registry, ATTRIBUTE_SAMPLE_WEIGHT,
						   OTF2_TYPE_UINT64);
		state->cpu_time = registry_attribute(conversion->registry, ATTRIBUTE_CPU_TIME,
						     OTF2_TYPE_UINT64);
		state->sample_state = registry_attribute(conversion->registry,
							 ATTRIBUTE_SAMPLE_STATE, OTF2_TYPE_UINT8);
		state->cpus =
			registry_attribute(conversion->registry, ATTRIBUTE_CPUS, OTF2_TYPE_STRING);
		state->caller = registry_attribute(conversion->registry, ATTRIBUTE_CALLER,
						   OTF2_TYPE_CALLING_CONTEXT);
	}
	for (guint i = 0; i < conversion->processes->len; i++) {
		struct process *process = conversion->processes->pdata[i];
		struct observed_process *observed = observed_process(process);

		call_stacks_resolve(observed->stacks, process);
		metrics_register(&observed->metrics, conversion->registry);
	}
}

static void write_enter(struct track *track, OTF2_AttributeList *attributes)
{
	struct observed_track *observed = track->state[TRANSLATOR_observations];
	const struct stored_stack *stack = call_stacks_find(
		observed_process(track->process)->stacks, observed->next_enter_stack);
	const struct frame *frame = stack_top(track->stack);

	observed->next_enter_stack = 0;
	metrics_write_edge(&observed_process(track->process)->metrics, &observed->counters, track);
	/* An instrumented function has no stack: one that is left over was an excluded call's. */
	if (observed->calls_have_contexts)
		context_enter(observed->contexts, frame->host || !stack ? NULL : stack->path,
			      attributes);
	else
		OTF2_EvtWriter_Enter(track->writer, attributes, track->now, frame->region);
}

static void write_leave(struct track *track, OTF2_AttributeList *attributes)
{
	struct observed_track *observed = track->state[TRANSLATOR_observations];

	metrics_write_edge(&observed_process(track->process)->metrics, &observed->counters, track);
	if (observed->calls_have_contexts)
		context_leave(observed->contexts, attributes);
	else
		OTF2_EvtWriter_Leave(track->writer, attributes, track->now,
				     stack_top(track->stack)->region);
}

static void before_call(struct track *track, struct point_entry *call, struct lookahead *ahead)
{
	const struct state *state = track->process->conversion->state[TRANSLATOR_observations];
	struct observed_track *observed = track->state[TRANSLATOR_observations];
	const struct stored_stack *caller =
		observed->calls_have_contexts
			? call_stacks_find(observed_process(track->process)->stacks,
					   observed->next_enter_stack)
			: caller_ahead(observed_process(track->process)->stacks, call, ahead);

	if (!caller)
		return;
	caller_improve_site(track->process, caller, call);
	if (observed->calls_have_contexts || !caller->outside_runtime || !state->sample_hz)
		return;

	OTF2_CallingContextRef context =
		context_of_caller(observed->contexts, caller->outside_runtime->path, call->region);
	if (context != OTF2_UNDEFINED_CALLING_CONTEXT)
		OTF2_AttributeList_AddCallingContextRef(track->attributes, state->caller, context);
}

static void begin_track(void *data, struct track *track)
{
	static const struct edge_writer edge_writer = { write_enter, write_leave };
	const struct state *state = data;
	struct observed_track *observed = g_new0(struct observed_track, 1);

	track->state[TRANSLATOR_observations] = observed;
	observed->calls_have_contexts = state->calls_have_contexts;
	if (state->contexts) {
		observed->contexts = context_writer_new(state->contexts, track);
		track->before_call = before_call;
	}
	if (state->calls_have_contexts || observed_process(track->process)->metrics.counters->len)
		track->stack->edge_writer = &edge_writer;
}

static void write_sample(const struct state *state, struct track *track,
			 const struct weighted_sample *sample)
{
	struct observed_track *observed = track->state[TRANSLATOR_observations];
	const struct stored_stack *stack =
		sample ? call_stacks_find(observed_process(track->process)->stacks, sample->stack)
		       : NULL;

	if (!stack || !state->sample_hz)
		return;
	metrics_write_edge(&observed_process(track->process)->metrics, &observed->counters, track);
	if (sample->weight_ns) {
		OTF2_AttributeList_AddUint64(track->attributes, state->weight, sample->weight_ns);
		OTF2_AttributeList_AddUint64(track->attributes, state->cpu_time, sample->cpu_ns);
	}
	if (sample->flags)
		OTF2_AttributeList_AddUint8(track->attributes, state->sample_state, sample->flags);
	if ((sample->flags & SAMPLE_OF_CRASH) && stack->best_site)
		OTF2_AttributeList_AddStringRef(track->attributes, track->stack->site_attribute,
						caller_site(track->process, stack));
	if (observed->next_sample_cpus)
		OTF2_AttributeList_AddStringRef(track->attributes, state->cpus,
						observed->next_sample_cpus);
	observed->next_sample_cpus = 0;
	context_sample(observed->contexts, stack->path, track->attributes);
}

static OTF2_StringRef list_cpus(const struct state *state, const struct record *record)
{
	g_autoptr(GArray) cpus = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	const uint8_t *mask = record->payload;

	for (uint32_t cpu = 0; cpu < record->size * 8; cpu++)
		if (mask[cpu / 8] >> cpu % 8 & 1)
			g_array_append_val(cpus, cpu);

	g_autofree char *text = text_ranges((const uint32_t *)cpus->data, cpus->len, SIZE_MAX);
	return registry_string(state->conversion->registry, text, NULL);
}

static void event(void *data, struct track *track, const struct record *record)
{
	struct observed_track *observed = track->state[TRANSLATOR_observations];
	const struct observed_process *process = observed_process(track->process);

	if (record->kind == EVENT_WEIGHTED_SAMPLE)
		write_sample(data, track, record_as(record, struct weighted_sample));
	else if (record->kind == EVENT_STACK_SAMPLE)
		write_sample(data, track, &(struct weighted_sample){ record->argument });
	else if (record->kind == EVENT_CALL_STACK)
		observed->next_enter_stack = record->argument;
	else if (record->kind == EVENT_CPUS)
		observed->next_sample_cpus = list_cpus(data, record);
	else if (record->kind & KIND_LONG)
		metrics_event(&process->metrics, &observed->counters, track, record);
}

static void end_track(void *data, struct track *track)
{
	struct observed_track *observed = track->state[TRANSLATOR_observations];

	g_clear_pointer(&observed->contexts, context_writer_free);
	g_free(observed);
}

static void write_definitions(void *data, OTF2_GlobalDefWriter *writer)
{
	const struct state *state = data;

	if (state->sample_hz)
		contexts_write_timer(state->conversion->archive, writer,
				     state->were_asked_for ? SAMPLING_TIMER_NAME
							   : DEFAULT_SAMPLING_TIMER_NAME,
				     state->sample_hz);
}

static void describe(void *data)
{
	const struct conversion *conversion = ((const struct state *)data)->conversion;

	for (guint i = 0; i < conversion->processes->len; i++) {
		struct process *process = conversion->processes->pdata[i];
		const struct observed_process *observed = observed_process(process);

		if (observed->metrics.has_heap)
			heap_describe(process, &observed->heap, observed->heap_sites);
	}
}

static void finish(void *data)
{
	struct state *state = data;
	const GPtrArray *processes = state->conversion->processes;

	for (guint i = 0; i < processes->len; i++) {
		struct observed_process *observed = observed_process(processes->pdata[i]);

		call_stacks_free(observed->stacks);
		metrics_clear(&observed->metrics);
		g_array_unref(observed->heap_sites);
		g_free(observed);
	}
	g_clear_pointer(&state->contexts, contexts_free);
	g_free(state);
}

const struct translator observations_translator = {
	.start = start,
	.define = define,
	.only_adds = only_adds,
	.take_over = take_over,
	.is_job_wide = is_job_wide,
	.prepare = prepare,
	.begin_track = begin_track,
	.event = event,
	.end_track = end_track,
	.describe = describe,
	.write_definitions = write_definitions,
	.finish = finish,
};
