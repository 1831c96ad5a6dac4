#include "tools/analyse/profile/timeline.h"

#include <string.h>

/* These bound the size of the page that shows it. */
enum {
	MOST_ROWS = 16384,
	MOST_CALLS = 800000,
	MOST_SAMPLES = 150000,
	MOST_WAITS = 150000,
	MOST_SLOTS = 400000,
	MOST_SLOTS_PER_ROW = 4000,
	MOST_MESSAGES = 400000,
	MOST_KERNEL_EVENTS = 40000,
	MOST_CRITICAL = 100000,
};

struct timeline_slot {
	float time[ACTIVITY_COUNT];
};

/* Main threads get their rows before the others do. */
static void choose_rows(struct timeline *timeline)
{
	const struct run *run = timeline->run;
	guint count = run->trace->locations->len, chosen = 0;

	for (guint i = 0; i < count; i++)
		timeline->row_of_location[i] = -1;
	for (int is_main = 1; is_main >= 0; is_main--) {
		for (guint i = 0; i < count; i++) {
			const struct location *location = run_location(run, i);

			if (!run->threads[i].selected || !location->file_bytes ||
			    (location->thread == 0) != is_main)
				continue;
			if (chosen++ < MOST_ROWS)
				timeline->row_of_location[i] = 0;
			else
				timeline->omitted_rows++;
		}
	}
}

static void add_rows(struct timeline *timeline, const struct process *process)
{
	for (guint i = 0; i < process->locations->len; i++) {
		const struct location *location = process->locations->pdata[i];
		struct timeline_row row = { location->index };

		if (timeline->row_of_location[location->index] < 0)
			continue;
		timeline->row_of_location[location->index] = timeline->rows->len;
		g_array_append_val(timeline->rows, row);
	}
}

/* Half of the room is shared evenly, and half by the size of each thread's events. */
static void share_room(struct timeline *timeline)
{
	const struct run *run = timeline->run;
	struct timeline_row *rows = (struct timeline_row *)timeline->rows->data;
	guint count = timeline->rows->len;
	double bytes = 0;

	for (guint i = 0; i < count; i++)
		bytes += (double)run_location(run, rows[i].location)->file_bytes;
	for (guint i = 0; i < count; i++) {
		double share = (double)run_location(run, rows[i].location)->file_bytes / bytes;

		share = (share + 1.0 / count) / 2;
		rows[i].calls = slice_list_new(MOST_CALLS * share);
		rows[i].samples = slice_list_new(MOST_SAMPLES * share);
		rows[i].waits = slice_list_new(MOST_WAITS * share);
		rows[i].shares = g_byte_array_new();
		rows[i].kernel = slice_list_new(MOST_KERNEL_EVENTS / count);
	}
}

struct timeline *timeline_new(const struct run *run, const struct attribution *attribution)
{
	const struct trace *trace = run->trace;
	struct timeline *timeline = g_new0(struct timeline, 1);

	timeline->run = run;
	timeline->attribution = attribution;
	timeline->rows = g_array_new(FALSE, FALSE, sizeof(struct timeline_row));
	timeline->messages = g_array_new(FALSE, FALSE, sizeof(struct timeline_message));
	timeline->message_step = 1;
	timeline->kernel_names = g_hash_table_new(g_str_hash, g_str_equal);
	timeline->critical = slice_list_new(MOST_CRITICAL);
	timeline->row_of_location = g_new(int, trace->locations->len);
	choose_rows(timeline);
	for (guint i = 0; i < trace->ranks->len; i++)
		add_rows(timeline, trace->ranks->pdata[i]);
	for (guint i = 0; i < trace->processes->len; i++)
		if (((struct process *)trace->processes->pdata[i])->rank == NO_RANK)
			add_rows(timeline, trace->processes->pdata[i]);
	share_room(timeline);

	timeline->slot_count = MIN(MOST_SLOTS_PER_ROW, MOST_SLOTS / MAX(1, timeline->rows->len));
	timeline->slots = g_new0(struct timeline_slot, timeline->slot_count);
	timeline->slots_begin = run->selection->from;
	timeline->slot_length =
		selection_overlap(run->selection, 0, trace->duration) / timeline->slot_count + 1;
	return timeline;
}

void timeline_free(struct timeline *timeline)
{
	for (guint i = 0; i < timeline->rows->len; i++) {
		struct timeline_row *row = &g_array_index(timeline->rows, struct timeline_row, i);

		slice_list_clear(&row->calls);
		slice_list_clear(&row->samples);
		slice_list_clear(&row->waits);
		slice_list_clear(&row->kernel);
		g_byte_array_unref(row->shares);
	}
	g_array_unref(timeline->rows);
	g_array_unref(timeline->messages);
	slice_list_clear(&timeline->critical);
	g_hash_table_unref(timeline->kernel_names);
	g_free(timeline->row_of_location);
	g_free(timeline->slots);
	g_free(timeline);
}

/* Gives `activity` that share of the time from `since` to `until`. */
static void fill_slots(struct timeline *timeline, enum activity activity, uint64_t since,
		       uint64_t until, float share)
{
	uint64_t from = since - timeline->slots_begin, to = until - timeline->slots_begin;

	for (uint64_t slot = from / timeline->slot_length; from < to && slot < timeline->slot_count;
	     slot++) {
		uint64_t end = MIN(to, (slot + 1) * timeline->slot_length);

		timeline->slots[slot].time[activity] += share * (float)(end - from);
		from = end;
	}
}

static bool is_selected(const struct timeline *timeline, uint64_t begin, uint64_t end)
{
	return end >= timeline->run->selection->from && begin <= timeline->run->selection->to;
}

static struct timeline_row *row_of(const struct timeline *timeline, uint32_t location)
{
	int row = timeline->row_of_location[location];

	return row < 0 ? NULL : &g_array_index(timeline->rows, struct timeline_row, row);
}

/* Shows the time that has been put down to no function since the latest sample, such as that off
 * the CPU: in the slots, and like a sample that ends at `until`. */
static void add_stand_in(struct timeline *timeline, uint64_t until)
{
	const struct run *run = timeline->run;
	const struct attribution *attribution = timeline->attribution;
	uint64_t time = attribution->set_aside - timeline->set_aside;
	uint64_t since =
		MAX(timeline->sample_clock,
		    selection_clamp(run->selection, run->threads[timeline->row->location].begin));

	timeline->set_aside = attribution->set_aside;
	timeline->sample_clock = attribution->clock;
	if (!time || since >= attribution->clock)
		return;
	fill_slots(timeline, ACTIVITY_OTHER, since, attribution->clock,
		   (float)time / (float)(attribution->clock - since));
	until = MAX(until, since + time);
	slice_list_add_sample(
		&timeline->row->samples,
		(struct slice){ until - time, until, attribution->latest_stand_in->id });
}

static void add_sample(struct timeline *timeline, const struct event *event)
{
	const struct call_node *node = timeline->attribution->latest_sample;
	uint64_t lived = event->time - timeline->run->threads[event->location->index].begin;
	uint64_t begin = event->time - MIN(event->sample.weight, lived);

	add_stand_in(timeline, selection_clamp(timeline->run->selection, begin));
	if (node && node->region && is_selected(timeline, begin, event->time))
		slice_list_add_sample(&timeline->row->samples,
				      (struct slice){ begin, event->time, node->id });
}

static void add_call(struct timeline *timeline, const struct event *event,
		     const struct call_node *node)
{
	const struct frame *frame = event->frame;
	bool never_returned = event->leave.inferred == INFERRED_CUT_OFF;

	/* What a library does beneath a call is part of that call. */
	if (node->owner != node || !is_selected(timeline, frame->entered, event->time))
		return;
	if (frame->depth < TIMELINE_DEPTHS)
		slice_list_add(
			&timeline->row->calls,
			(struct slice){ frame->entered, event->time, node->place->index,
					frame->depth |
						(never_returned ? TIMELINE_NEVER_RETURNED : 0) });
	else
		timeline->has_deeper_calls = true;
}

void timeline_add(struct timeline *timeline, const struct event *event)
{
	if (event->kind > EVENT_SAMPLE ||
	    !(timeline->row = row_of(timeline, event->location->index)))
		return;
	if (event->kind == EVENT_SAMPLE) {
		add_sample(timeline, event);
		return;
	}

	const struct call_node *node = run_node(timeline->run, event);
	uint64_t clock = selection_clamp(timeline->run->selection, event->time);

	if (timeline->activity != ACTIVITY_COMPUTE ||
	    (event->kind == EVENT_LEAVE && location_is_beside_threads(event->location)))
		fill_slots(timeline, timeline->activity, timeline->clock, clock, 1);
	timeline->clock = clock;
	timeline->activity = event->kind == EVENT_ENTER ? node->activity : node->parent->activity;
	if (event->kind == EVENT_LEAVE)
		add_call(timeline, event, node);
}

void timeline_end_thread(struct timeline *timeline)
{
	if (timeline->row)
		add_stand_in(timeline, timeline->attribution->clock);
	timeline->sample_clock = timeline->set_aside = 0;

	struct timeline_row *row = g_steal_pointer(&timeline->row);
	if (!row)
		return;
	g_byte_array_set_size(row->shares, timeline->slot_count * TIMELINE_SHARES);

	guint8 *byte = row->shares->data;
	for (uint32_t slot = 0; slot < timeline->slot_count; slot++)
		for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
			*byte++ = (guint8)(MIN(timeline->slots[slot].time[activity] /
						       (double)timeline->slot_length,
					       1) * UINT8_MAX +
					   0.5);
	memset(timeline->slots, 0, timeline->slot_count * sizeof(*timeline->slots));
	timeline->activity = ACTIVITY_COMPUTE;
}

void timeline_add_kernel(struct timeline *timeline, const struct location *location,
			 const char *name, uint64_t begin, uint64_t end)
{
	struct timeline_row *row = row_of(timeline, location->index);
	guint number = GPOINTER_TO_UINT(g_hash_table_lookup(timeline->kernel_names, name));

	if (!row || !is_selected(timeline, begin, end))
		return;
	if (!number) {
		number = g_hash_table_size(timeline->kernel_names) + 1;
		g_hash_table_insert(timeline->kernel_names, (char *)name, GUINT_TO_POINTER(number));
	}
	slice_list_add(&row->kernel, (struct slice){ begin, end, number });
}

/* An odd step, so that both directions of an exchange stay in the picture. */
static void thin_messages(struct timeline *timeline)
{
	struct timeline_message *all = (struct timeline_message *)timeline->messages->data;

	for (size_t i = 0; 3 * i < timeline->messages->len; i++)
		all[i] = all[3 * i];
	g_array_set_size(timeline->messages, (timeline->messages->len + 2) / 3);
	timeline->message_step *= 3;
}

static void add_arrow(struct timeline *timeline, uint32_t from, uint32_t to,
		      struct timeline_message arrow)
{
	if (!row_of(timeline, from) || !row_of(timeline, to) ||
	    !is_selected(timeline, arrow.sent, arrow.received) ||
	    timeline->messages_seen++ % timeline->message_step)
		return;
	arrow.sender_row = timeline->row_of_location[from];
	arrow.receiver_row = timeline->row_of_location[to];
	g_array_append_val(timeline->messages, arrow);
	if (timeline->messages->len > MOST_MESSAGES)
		thin_messages(timeline);
}

void timeline_add_message(struct timeline *timeline, const struct message *message)
{
	add_arrow(timeline, message->send->location, message->receive->location,
		  (struct timeline_message){ message->send->time, message->receive->time,
					     message->bytes, .tag = message->tag,
					     .communicator = message->communicator->index });
}

void timeline_add_launch(struct timeline *timeline, uint32_t host, uint64_t launched,
			 uint32_t stream, uint64_t began)
{
	add_arrow(timeline, host, stream,
		  (struct timeline_message){ launched, began, .communicator = TIMELINE_LAUNCH });
}

void timeline_add_wait(struct timeline *timeline, struct moment wait, uint32_t cause, unsigned kind)
{
	struct timeline_row *row = row_of(timeline, wait.location);

	if (row && row_of(timeline, cause) && wait.end > wait.begin &&
	    is_selected(timeline, wait.begin, wait.end))
		slice_list_add(&row->waits,
			       (struct slice){ wait.begin, wait.end,
					       timeline->row_of_location[cause], kind });
}

void timeline_add_critical(struct timeline *timeline, struct moment moment)
{
	if (row_of(timeline, moment.location))
		slice_list_add(&timeline->critical,
			       (struct slice){ moment.begin, moment.end,
					       timeline->row_of_location[moment.location] });
}

void timeline_halve(struct timeline *timeline)
{
	for (guint i = 0; i < timeline->rows->len; i++) {
		struct timeline_row *row = &g_array_index(timeline->rows, struct timeline_row, i);

		if (row->calls.kept->len > row->calls.room / 2)
			slice_list_halve(&row->calls);
		if (row->waits.kept->len > row->waits.room / 2)
			slice_list_halve(&row->waits);
		if (row->samples.kept->len > row->samples.room / 2)
			slice_list_halve_samples(&row->samples);
		row->calls.room /= 2;
		row->waits.room /= 2;
		row->samples.room /= 2;
	}
	if (timeline->messages->len > MOST_MESSAGES / 4)
		thin_messages(timeline);
}
