/* Works out what each sample stands for, as far as its archive says. */
#include "tools/otf2/read/attributes.h"

#include <math.h>
#include <string.h>

enum {
	SLOWEST_JIFFY_NS = 10000000,
	PAUSE_IN_USUAL_GAPS = 4,
	GAPS_AVERAGED = 4,
};

void samples_define_source(struct trace *trace, OTF2_InterruptGeneratorRef id,
			   OTF2_InterruptGeneratorMode mode, double period)
{
	uint64_t *period_ns = input_allocate(trace->input, sizeof *period_ns);

	if (mode == OTF2_INTERRUPT_GENERATOR_MODE_TIME && period > 0 && period < 1e6)
		*period_ns = (uint64_t)llround(period * NANOSECONDS_PER_SECOND);
	input_define(trace->input, IDS_SAMPLE_SOURCE, id, period_ns);
	trace->sample_period = MAX(trace->sample_period, *period_ns);
}

void samples_define_regions(struct trace *trace)
{
	if (!trace->contexts->len)
		return;
	trace->off_cpu = regions_add_stand_in(trace, "(off CPU)", ACTIVITY_OTHER);
	trace->preempted = regions_add_stand_in(trace, "(waiting for a CPU)", ACTIVITY_COMPUTE);
	trace->not_sampled = regions_add_stand_in(trace, "(not sampled)", ACTIVITY_OTHER);
}

/* A sample lasts since the one before, unless the thread cannot have been running so long. */
static uint64_t usual_weight(struct stream *stream, uint64_t gap)
{
	uint64_t usual = stream->usual_sample_gap;

	if (usual)
		gap = MIN(gap, PAUSE_IN_USUAL_GAPS * usual);
	stream->usual_sample_gap =
		usual ? (usual * (GAPS_AVERAGED - 1) + gap) / GAPS_AVERAGED : gap;
	return gap;
}

static bool was_sampled_by_timer(const struct process *process)
{
	for (guint i = 0; i < process->notes->len; i++)
		if (strstr(process->notes->pdata[i], NOTE_SAMPLED_BY_TIMER))
			return true;
	return false;
}

static uint64_t unstated_weight(struct stream *stream, OTF2_InterruptGeneratorRef source)
{
	const struct event *event = &stream->event;
	const uint64_t *period = stream_find(stream, IDS_SAMPLE_SOURCE, source);
	uint64_t gap = stream->latest_sample ? event->time - stream->latest_sample : 0;

	stream->latest_sample = event->time;
	if (!period || !*period)
		return usual_weight(stream, gap);
	if (was_sampled_by_timer(event->location->process))
		return MAX(*period, MIN(gap, SLOWEST_JIFFY_NS));
	return *period;
}

static OTF2_CallbackCode on_sample(RECORD, OTF2_CallingContextRef id, uint32_t distance,
				   OTF2_InterruptGeneratorRef source)
{
	struct stream *stream = data;
	struct event *event = stream_event_at(stream, ticks);
	struct attributes found = attributes_read(stream, attributes);

	event->sample.context = stream_find(stream, IDS_CONTEXT, id);
	event->sample.weight = found.weight ? found.weight : unstated_weight(stream, source);
	event->sample.cpu_time = found.weight ? found.cpu_time : UNKNOWN;
	event->sample.cpus = found.cpus;
	event->sample.site = found.site;
	event->sample.state = found.sample_state;
	return event->sample.context ? stream_deliver(stream, EVENT_SAMPLE) : DONE;
}

void samples_set_callbacks(OTF2_EvtReaderCallbacks *callbacks)
{
	OTF2_EvtReaderCallbacks_SetCallingContextSampleCallback(callbacks, on_sample);
}
