#include "tools/report/html/parts.h"

#include "tools/analyse/causes/suspects.h"
#include "tools/report/catalogue.h"

#include <string.h>

enum {
	MOST_NAME_BYTES = 2500000,
	MOST_HALVINGS = 8,
};

/* What the rows refer to. The page numbers places and nodes in the order in which they are met. */
struct packer {
	const struct run *run;
	json_object *places;
	GByteArray *nodes;
	uint32_t *place_numbers, *node_numbers; /* 0 for one that is not met yet, or has no room. */
	uint32_t node_count;
	size_t name_bytes;
};

/* [name, site, activity, whether samples divide its time] */
static uint32_t number_place(struct packer *packer, const struct place *place)
{
	uint32_t *number = &packer->place_numbers[place->index];

	if (*number || packer->name_bytes > MOST_NAME_BYTES)
		return *number;

	const struct region *region = place->region;
	bool is_exact = packer->run->trace->is_sampled_by_default &&
			region->paradigm == OTF2_PARADIGM_COMPILER &&
			!g_str_equal(region->description, DESCRIPTION_PATCHED);
	json_object *entry = json_object_new_array();

	json_object_array_add(entry, data_text(region->name, DATA_LONGEST_NAME));
	json_object_array_add(entry, data_text(place->site, DATA_LONGEST_NAME));
	json_object_array_add(entry, json_object_new_string(activity_key(place->activity)));
	json_object_array_add(
		entry, json_object_new_boolean(place->activity == ACTIVITY_COMPUTE && !is_exact));
	json_object_array_add(packer->places, json_object_get(entry));

	g_autofree char *text = data_serialise(entry);
	packer->name_bytes += strlen(text);
	return *number = json_object_array_length(packer->places);
}

/* Its parent, its place, and that of the program's own function at or above it. */
static uint32_t number_node(struct packer *packer, const struct call_node *node)
{
	g_autoptr(GPtrArray) path = NULL;

	if (packer->node_numbers[node->id])
		return packer->node_numbers[node->id];
	path = g_ptr_array_new();
	for (const struct call_node *at = node; at->region && !packer->node_numbers[at->id];
	     at = at->parent)
		g_ptr_array_add(path, (void *)at);
	for (guint i = path->len; i--;) {
		const struct call_node *at = path->pdata[i];
		const struct call_node *shown = at->is_own_code ? suspects_function_of(at) : NULL;

		data_pack(packer->nodes, packer->node_numbers[at->parent->id]);
		data_pack(packer->nodes, number_place(packer, at->place));
		data_pack(packer->nodes, number_place(packer, (shown ?: at)->place));
		packer->node_numbers[at->id] = ++packer->node_count;
	}
	return packer->node_numbers[node->id];
}

static int earliest_end_first(const void *left, const void *right)
{
	const struct slice *a = left, *b = right;

	return (a->end > b->end) - (a->end < b->end);
}

/* A list of slices on its way into the page. */
struct lane {
	GByteArray *bytes;
	uint64_t end;
};

static void lane_add(struct lane *lane, struct slice slice)
{
	lane->bytes = lane->bytes ?: g_byte_array_new();
	data_pack(lane->bytes, slice.end - lane->end);
	data_pack(lane->bytes, slice.end - slice.begin);
	data_pack(lane->bytes, slice.owner);
	data_pack(lane->bytes, slice.detail);
	lane->end = slice.end;
}

static json_object *lane_finish(struct lane lane)
{
	return data_packed(lane.bytes ?: g_byte_array_new());
}

/* With a `packer`, the owners are nodes. */
static json_object *new_lane(const struct slice_list *slices, struct packer *packer)
{
	struct lane lane = { 0 };

	g_array_sort(slices->kept, earliest_end_first);
	for (guint i = 0; i < slices->kept->len; i++) {
		struct slice slice = g_array_index(slices->kept, struct slice, i);

		if (packer)
			slice.owner =
				number_node(packer, calltree_node(packer->run->tree, slice.owner));
		lane_add(&lane, slice);
	}
	return lane_finish(lane);
}

/* One for each depth. A call's detail says whether it never returned. */
static json_object *new_call_lanes(struct packer *packer, const GArray *calls)
{
	json_object *list = json_object_new_array();
	struct lane lanes[TIMELINE_DEPTHS] = { 0 };
	uint32_t count = 1;

	for (guint i = 0; i < calls->len; i++) {
		struct slice call = g_array_index(calls, struct slice, i);
		uint32_t depth = call.detail & ~TIMELINE_NEVER_RETURNED;

		call.owner = number_place(packer, packer->run->tree->places->pdata[call.owner]);
		call.detail = call.detail != depth;
		lane_add(&lanes[depth], call);
		count = MAX(count, depth + 1);
	}
	for (uint32_t depth = 0; depth < count; depth++)
		json_object_array_add(list, lane_finish(lanes[depth]));
	return list;
}

/* For each slot, a bit for each activity that has any of it, and then their shares. */
static json_object *new_shares(const GByteArray *shares)
{
	GByteArray *bytes = g_byte_array_new();

	for (guint slot = 0; slot < shares->len; slot += TIMELINE_SHARES) {
		unsigned present = 0;

		for (int i = 0; i < TIMELINE_SHARES; i++)
			present |= (shares->data[slot + i] > 0) << i;
		data_pack(bytes, present);
		for (int i = 0; i < TIMELINE_SHARES; i++)
			if (shares->data[slot + i])
				data_pack(bytes, shares->data[slot + i]);
	}
	return data_packed(bytes);
}

/* The numbers are those that page/rows.js lists. */
static json_object *new_row(struct packer *packer, const struct timeline_row *row)
{
	const struct thread_summary *thread = &packer->run->threads[row->location];
	const struct process *process = thread->location->process;
	bool is_beside_threads = location_is_beside_threads(thread->location);
	const uint64_t numbers[] = { thread->location->id,
				     process->index,
				     process->rank + 1,
				     thread->is_helper && !is_beside_threads,
				     thread->is_team_worker || is_beside_threads,
				     thread->begin,
				     thread->end,
				     row->calls.shortest,
				     thread->spent[ACTIVITY_COMPUTE],
				     thread->spent[ACTIVITY_MPI],
				     thread->spent[ACTIVITY_IO],
				     thread->waiting,
				     thread->critical };
	g_autofree char *label = run_thread_label(packer->run, row->location);
	json_object *list = json_object_new_array();
	GByteArray *bytes = g_byte_array_new();

	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
		data_pack(bytes, numbers[i]);
	json_object_array_add(list, data_text(label, DATA_LONGEST_LABEL));
	json_object_array_add(list, data_packed(bytes));
	json_object_array_add(list, new_call_lanes(packer, row->calls.kept));
	json_object_array_add(list, new_lane(&row->samples, packer));
	json_object_array_add(list, new_lane(&row->waits, NULL));
	json_object_array_add(list, new_lane(&row->kernel, NULL));
	json_object_array_add(list, new_shares(row->shares));
	return list;
}

static int earliest_sent_first(const void *left, const void *right)
{
	const struct timeline_message *a = left, *b = right;

	return (a->sent > b->sent) - (a->sent < b->sent);
}

/* Communicators count from 1, and a launch has 0. */
static void add_messages(json_object *object, const struct trace *trace, GArray *messages)
{
	g_autofree uint32_t *numbers = g_new0(uint32_t, trace->communicators->len);
	json_object *names = json_object_new_array();
	GByteArray *bytes = g_byte_array_new();
	uint64_t sent = 0;

	g_array_sort(messages, earliest_sent_first);
	for (guint i = 0; i < messages->len; i++) {
		const struct timeline_message *message =
			&g_array_index(messages, struct timeline_message, i);
		const struct communicator *communicator =
			message->communicator == TIMELINE_LAUNCH
				? NULL
				: trace->communicators->pdata[message->communicator];

		if (communicator && !numbers[communicator->index]) {
			json_object_array_add(names,
					      data_text(communicator->name, DATA_LONGEST_LABEL));
			numbers[communicator->index] = json_object_array_length(names);
		}
		data_pack(bytes, message->sent - sent);
		/* Clocks that are not aligned may have it arrive before it is sent. */
		data_pack(bytes, message->received >= message->sent
					 ? 2 * (message->received - message->sent)
					 : 2 * (message->sent - message->received) + 1);
		data_pack(bytes, message->sender_row);
		data_pack(bytes, message->receiver_row);
		data_pack(bytes, message->bytes);
		data_pack(bytes, message->tag);
		data_pack(bytes, communicator ? numbers[communicator->index] : 0);
		sent = message->sent;
	}
	json_object_object_add(object, "messages", data_packed(bytes));
	json_object_object_add(object, "communicators", names);
}

static void add_kernel_name(void *name, void *number, void *names)
{
	json_object_array_put_idx(names, GPOINTER_TO_UINT(number),
				  data_text(name, DATA_LONGEST_LABEL));
}

static void add_names(json_object *object, const struct timeline *timeline)
{
	json_object *kernel = json_object_new_array(), *waits = json_object_new_array();

	g_hash_table_foreach(timeline->kernel_names, add_kernel_name, kernel);
	for (int kind = 0; kind < WAIT_KINDS; kind++)
		json_object_array_add(waits, json_object_new_string(wait_kind_title(kind)));
	json_object_object_add(object, "kernelNames", kernel);
	json_object_object_add(object, "waitTitles", waits);
}

static void add_rows(json_object *object, const struct run *run, const GArray *rows)
{
	g_autofree uint32_t *places = g_new0(uint32_t, run->tree->places->len),
			    *nodes = g_new0(uint32_t, run->tree->nodes->len);
	struct packer packer = { run, json_object_new_array(), g_byte_array_new(), places, nodes };
	json_object *list = json_object_new_array();

	for (guint i = 0; i < rows->len; i++)
		json_object_array_add(
			list, new_row(&packer, &g_array_index(rows, struct timeline_row, i)));
	json_object_object_add(object, "rows", list);
	json_object_object_add(object, "places", packer.places);
	json_object_object_add(object, "nodes", data_packed(packer.nodes));
}

static char *serialise_timeline(const struct analysis *analysis)
{
	const struct timeline *timeline = analysis->parts.timeline;
	const struct run *run = analysis->parts.run;
	json_object *object = json_object_new_object();

	data_set_number(object, "begin", run->begin);
	data_set_number(object, "end", run->end);
	data_set_number(object, "slotsBegin", timeline->slots_begin);
	data_set_number(object, "slotLength", timeline->slot_length);
	data_set_number(object, "slotCount", timeline->slot_count);
	data_set_number(object, "omittedRows", timeline->omitted_rows);
	data_set_number(object, "messageStep", timeline->message_step);
	data_set_number(object, "shortestCritical", timeline->critical.shortest);
	data_set_number(object, "deepest", timeline->has_deeper_calls ? TIMELINE_DEPTHS : 0);
	data_set_flag(object, "isAttached", run->is_attached);
	json_object_object_add(object, "critical", new_lane(&timeline->critical, NULL));
	json_object_object_add(object, "charts", page_charts(analysis));
	json_object_object_add(object, "matrix", page_matrix(analysis));
	add_names(object, timeline);
	add_messages(object, run->trace, timeline->messages);
	add_rows(object, run, timeline->rows);
	return data_serialise(object);
}

char *page_timeline(const struct analysis *analysis, size_t room)
{
	char *text = serialise_timeline(analysis);

	for (int left = MOST_HALVINGS; left && strlen(text) > room; left--) {
		g_free(text);
		timeline_halve(analysis->parts.timeline);
		text = serialise_timeline(analysis);
	}
	return text;
}
