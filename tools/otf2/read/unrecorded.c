/* Finds the time of which a thread's events say nothing, and delivers each stretch of it as a call
 * of the trace's `unrecorded` region. Such a call lies between two events, so it holds none. */
#include "tools/otf2/read/attributes.h"
#include "tools/otf2/read/events.h"

#include <string.h>

struct pause {
	uint64_t begin, end;
};

static bool has_note(const struct process *process, const char *words)
{
	for (guint i = 0; i < process->notes->len; i++)
		if (strstr(process->notes->pdata[i], words))
			return true;
	return false;
}

void unrecorded_define(struct trace *trace)
{
	trace->unrecorded = regions_add_stand_in(trace, "(not recorded)", ACTIVITY_UNKNOWN);
	trace->suspended = regions_add_stand_in(trace, REGION_SUSPENDED, ACTIVITY_UNKNOWN);
	for (guint i = 0; i < trace->processes->len; i++) {
		struct process *process = trace->processes->pdata[i];

		process->was_paused = has_note(process, NOTE_PAUSED);
	}
}

/* ---- Pauses, which stop a whole process but are written only by the thread that asked */

struct pause_switch {
	uint64_t time;
	bool pauses;
};

struct pause_search {
	GArray *switches;
	bool has_calls;
};

static void note_switch(const struct event *event, void *data)
{
	struct pause_search *search = data;
	struct pause_switch found = { event->time, event->kind == EVENT_RECORDING_OFF };

	if (found.pauses || event->kind == EVENT_RECORDING_ON)
		g_array_append_val(search->switches, found);
	search->has_calls |=
		event->kind == EVENT_ENTER && event->frame->region->activity != ACTIVITY_UNKNOWN;
}

static int earliest_first(const void *left, const void *right)
{
	const struct pause_switch *a = left, *b = right;

	return (a->time > b->time) - (a->time < b->time);
}

/* A process that starts paused has no switch to say so. */
static void list_pauses(GArray *pauses, const struct pause_search *search)
{
	const struct pause_switch *switches = (const void *)search->switches->data;
	bool paused = search->switches->len ? !switches[0].pauses : !search->has_calls;
	struct pause pause = { 0, UINT64_MAX };

	for (guint i = 0; i < search->switches->len; i++) {
		if (switches[i].pauses && !paused)
			pause.begin = switches[i].time;
		if (!switches[i].pauses && paused)
			g_array_append_vals(pauses,
					    &(struct pause){ pause.begin, switches[i].time }, 1);
		paused = switches[i].pauses;
	}
	if (paused)
		g_array_append_val(pauses, pause);
}

bool unrecorded_find_pauses(struct trace *trace, const struct location *location, GError **error)
{
	struct process *process = trace->processes->pdata[location->process->index];

	if (!process->was_paused || process->pauses)
		return true;

	g_autoptr(GArray) switches = g_array_new(FALSE, FALSE, sizeof(struct pause_switch));
	struct pause_search search = { switches };
	process->pauses = g_array_new(FALSE, FALSE, sizeof(struct pause));
	for (guint i = 0; i < process->locations->len; i++)
		if (!events_read(trace, process->locations->pdata[i], note_switch, &search, NULL,
				 NULL, error))
			return false;
	g_array_sort(switches, earliest_first);
	list_pauses(process->pauses, &search);
	return true;
}

/* ---- Following one thread */

static void find_next_gap(struct stream *stream)
{
	const struct location *location = stream->event.location;
	const GArray *list = location->process->pauses;
	bool is_thread = location->type == OTF2_LOCATION_TYPE_CPU_THREAD;

	stream->known_until = stream->in_gap ? stream->event.time : UINT64_MAX;
	for (; list && is_thread && stream->next_pause < list->len; stream->next_pause++) {
		struct pause pause = g_array_index(list, struct pause, stream->next_pause);

		if (pause.end > stream->event.time) {
			stream->known_until = MIN(stream->known_until, pause.begin);
			break;
		}
	}
}

/* After a pause a thread may be in a call that it entered unseen, so its gap lasts until its next
 * event. */
void unrecorded_pass(struct stream *stream, uint64_t time)
{
	uint64_t begin = MAX(stream->event.time, stream->known_until);

	if (stream->has_begun && begin < time)
		frames_call(stream,
			    stream->is_suspended ? stream->trace->suspended
						 : stream->trace->unrecorded,
			    begin, time);
	stream->has_begun = true;
	stream->event.time = time;
	find_next_gap(stream);
}

/* A thread that was killed while it waited did nothing else until it died. */
static bool is_waiting(const struct frame *frame)
{
	return frame && (frame->region->activity == ACTIVITY_MPI ||
			 frame->region->activity == ACTIVITY_SYNC);
}

static OTF2_CallbackCode on_measurement(RECORD, OTF2_MeasurementMode mode)
{
	struct stream *stream = data;
	struct event *event = stream_event_at(stream, ticks);
	struct process *process = stream->trace->processes->pdata[event->location->process->index];
	enum gap_cause cause = attributes_read(stream, attributes).gap;
	bool stops = mode != OTF2_MEASUREMENT_ON;

	if (cause || !process->pauses)
		stream->in_gap = stops && !(cause == GAP_KILLED && is_waiting(event->frame));
	stream->is_suspended = stops && cause == GAP_SUSPENDED;
	find_next_gap(stream);
	if (cause)
		return DONE;
	process->was_paused = true;
	return stream_deliver(stream, stops ? EVENT_RECORDING_OFF : EVENT_RECORDING_ON);
}

void unrecorded_set_callbacks(OTF2_EvtReaderCallbacks *callbacks)
{
	OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback(callbacks, on_measurement);
}

void unrecorded_if_noted(struct stream *stream, const char *note)
{
	if (!stream->input->marks_gaps && has_note(stream->event.location->process, note))
		stream->known_until = stream->event.time;
}
