#include "tools/analyse/profile/timeline.h"

#include <string.h>

/* These bound the size of the page that shows it. */
enum {
	MOST_ROWS = 4096,
	MOST_CALLS = 300000,
	MOST_SLOTS = 200000,
	MOST_SLOTS_PER_ROW = 8000,
	MOST_MESSAGES = 40000,
	MOST_GAP_IN_WEIGHTS = 3, /* That a sampled function is drawn across. */
	MOST_KERNEL_EVENTS = 40000,
	MOST_CRITICAL = 20000,
	DEEPEST_CALL = 40,
};

static struct timeline_slices slices_new(guint room)
{
	return (struct timeline_slices){ g_array_new(FALSE, FALSE, sizeof(struct timeline_slice)),
					 room };
}

static void drop_shortest(struct timeline_slices *slices)
{
	struct timeline_slice *all = (struct timeline_slice *)slices->kept->data;

	/* Making more room than is needed keeps this rare. */
	while (slices->kept->len > slices->room / 4 * 3) {
		guint kept = 0;

		slices->shortest += slices->shortest / 2 + 1;
		for (guint i = 0; i < slices->kept->len; i++)
			if (all[i].end - all[i].begin >= slices->shortest)
				all[kept++] = all[i];
		g_array_set_size(slices->kept, kept);
	}
}

static void slices_add(struct timeline_slices *slices, struct timeline_slice slice)
{
	if (slice.end - slice.begin < slices->shortest)
		return;
	g_array_append_val(slices->kept, slice);
	if (slices->kept->len > slices->room)
		drop_shortest(slices);
}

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

		rows[i].calls = slices_new(MOST_CALLS * (share + 1.0 / count) / 2);
		rows[i].kernel = slices_new(MOST_KERNEL_EVENTS / count);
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
	timeline->critical = slices_new(MOST_CRITICAL);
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
	timeline->sampled.begin = timeline->sampled.end = timeline->slots_begin;
	timeline->slot_length =
		selection_overlap(run->selection, 0, trace->duration) / timeline->slot_count + 1;
	return timeline;
}

void timeline_free(struct timeline *timeline)
{
	for (guint i = 0; i < timeline->rows->len; i++) {
		struct timeline_row *row = &g_array_index(timeline->rows, struct timeline_row, i);

		g_array_unref(row->calls.kept);
		g_array_unref(row->kernel.kept);
		g_clear_pointer(&row->shares, g_byte_array_unref);
	}
	g_array_unref(timeline->rows);
	g_array_unref(timeline->messages);
	g_array_unref(timeline->critical.kept);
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

static void end_samples(struct timeline *timeline)
{
	if (timeline->row && timeline->sampled.end > timeline->sampled.begin)
		slices_add(&timeline->row->calls, timeline->sampled);
	timeline->sampled.begin = timeline->sampled.end;
}

/* Shows what has been set aside since the latest sample: in the slots, and as a call that ends by
 * `until`, as far as it fits after the latest call. */
static void add_stand_in(struct timeline *timeline, uint64_t until, uint32_t depth)
{
	const struct run *run = timeline->run;
	const struct attribution *attribution = timeline->attribution;
	uint64_t time = attribution->set_aside - timeline->set_aside;
	uint64_t since =
		MAX(timeline->sample_clock,
		    selection_clamp(run->selection, run->threads[timeline->row->location].begin));
	uint64_t begin = MAX(MAX(since, timeline->sampled.end), until - MIN(time, until));

	timeline->set_aside = attribution->set_aside;
	timeline->sample_clock = attribution->clock;
	if (!time || since >= attribution->clock)
		return;
	fill_slots(timeline, ACTIVITY_OTHER, since, attribution->clock,
		   (float)time / (float)(attribution->clock - since));
	if (begin + attribution->own_code.period < until && depth < DEEPEST_CALL) {
		end_samples(timeline);
		slices_add(&timeline->row->calls,
			   (struct timeline_slice){ begin, until,
						    attribution->latest_stand_in->place->index,
						    depth });
		timeline->sampled.begin = timeline->sampled.end = until;
	}
}

/* A sampled function is drawn like a call, from the previous sample or call on, unless that is much
 * more than the sample stands for. */
static void add_sample(struct timeline *timeline, const struct event *event)
{
	const struct run *run = timeline->run;
	const struct call_node *node = timeline->attribution->latest_sample;
	uint32_t depth = event->frame ? event->frame->depth + 1 : 0;
	struct timeline_slice *sampled = &timeline->sampled;
	bool shows = node && node != timeline->attribution->current && depth < DEEPEST_CALL;
	uint64_t lived = event->time - run->threads[event->location->index].begin;
	uint64_t weight = MIN(event->sample.weight, lived);
	uint64_t begin = selection_clamp(run->selection, event->time - weight);

	add_stand_in(timeline, begin, node ? depth : DEEPEST_CALL);
	if (!shows || node->place->index != sampled->owner)
		end_samples(timeline);
	if (begin > sampled->end + MIN(weight * MOST_GAP_IN_WEIGHTS, lived - weight)) {
		end_samples(timeline);
		sampled->begin = begin;
	}
	sampled->end = selection_clamp(run->selection, event->time);
	if (!shows) {
		sampled->begin = sampled->end;
		return;
	}
	sampled->owner = node->place->index;
	sampled->depth = depth;
}

void timeline_add(struct timeline *timeline, const struct event *event)
{
	const struct selection *selection = timeline->run->selection;
	int row = timeline->row_of_location[event->location->index];

	if (event->kind > EVENT_SAMPLE || row < 0)
		return;
	timeline->row = &g_array_index(timeline->rows, struct timeline_row, row);
	if (event->kind == EVENT_SAMPLE) {
		add_sample(timeline, event);
		return;
	}

	const struct frame *frame = event->frame;
	const struct call_node *node = run_node(timeline->run, event);
	uint64_t clock = selection_clamp(selection, event->time);

	end_samples(timeline);
	timeline->sampled.begin = timeline->sampled.end = clock;
	if (timeline->activity != ACTIVITY_COMPUTE)
		fill_slots(timeline, timeline->activity, timeline->clock, clock, 1);
	timeline->clock = clock;
	timeline->activity = event->kind == EVENT_ENTER ? node->activity : node->parent->activity;
	if (event->kind == EVENT_LEAVE && frame->depth < DEEPEST_CALL &&
	    event->time >= selection->from && frame->entered <= selection->to)
		slices_add(&timeline->row->calls,
			   (struct timeline_slice){ selection_clamp(selection, frame->entered),
						    clock, node->place->index, frame->depth });
}

void timeline_end_thread(struct timeline *timeline)
{
	if (timeline->row)
		add_stand_in(timeline, timeline->attribution->clock, 0);
	end_samples(timeline);
	timeline->sample_clock = timeline->set_aside = 0;
	timeline->sampled.begin = timeline->sampled.end = timeline->slots_begin;

	struct timeline_row *row = g_steal_pointer(&timeline->row);
	if (!row)
		return;
	if (row->calls.shortest)
		row->shares = g_byte_array_new();
	for (uint32_t slot = 0; row->shares && slot < timeline->slot_count; slot++) {
		for (int activity = ACTIVITY_MPI; activity < ACTIVITY_COUNT; activity++) {
			double share = timeline->slots[slot].time[activity] /
				       (double)timeline->slot_length;
			guint8 byte = (guint8)(MIN(share, 1) * UINT8_MAX + 0.5);

			g_byte_array_append(row->shares, &byte, 1);
		}
	}
	memset(timeline->slots, 0, timeline->slot_count * sizeof(*timeline->slots));
	timeline->activity = ACTIVITY_COMPUTE;
}

void timeline_add_kernel(struct timeline *timeline, const struct location *location,
			 const char *name, uint64_t begin, uint64_t end)
{
	const struct selection *selection = timeline->run->selection;
	int row = timeline->row_of_location[location->index];
	guint number = GPOINTER_TO_UINT(g_hash_table_lookup(timeline->kernel_names, name));

	if (row < 0)
		return;
	if (!number) {
		number = g_hash_table_size(timeline->kernel_names) + 1;
		g_hash_table_insert(timeline->kernel_names, (char *)name, GUINT_TO_POINTER(number));
	}
	slices_add(&g_array_index(timeline->rows, struct timeline_row, row).kernel,
		   (struct timeline_slice){ selection_clamp(selection, begin),
					    selection_clamp(selection, end), number });
}

void timeline_add_message(struct timeline *timeline, const struct message *message)
{
	const struct selection *selection = timeline->run->selection;
	int sender = timeline->row_of_location[message->send->location];
	int receiver = timeline->row_of_location[message->receive->location];
	GArray *kept = timeline->messages;

	if (sender < 0 || receiver < 0 || message->receive->time < selection->from ||
	    message->send->time > selection->to ||
	    timeline->messages_seen++ % timeline->message_step)
		return;

	struct timeline_message arrow = { message->send->time, message->receive->time,
					  message->bytes, sender, receiver };
	g_array_append_val(kept, arrow);
	if (kept->len < MOST_MESSAGES)
		return;
	/* An odd step, so that both directions of an exchange stay in the picture. */
	for (guint i = 0; 3 * i < kept->len; i++)
		g_array_index(kept, struct timeline_message, i) =
			g_array_index(kept, struct timeline_message, 3 * i);
	g_array_set_size(kept, (kept->len + 2) / 3);
	timeline->message_step *= 3;
}

void timeline_add_critical(struct timeline *timeline, struct moment moment)
{
	slices_add(&timeline->critical,
		   (struct timeline_slice){ moment.begin, moment.end, moment.location });
}
