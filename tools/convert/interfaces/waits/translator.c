/* Turns what calls wait for and wake into attributes of those calls. */
#include "tools/convert/core/translator.h"

#include "shim/format/waits.h"
#include "tools/convert/core/catalogue.h"
#include "tools/otf2/vocabulary.h"

// NOLINTNEXTLINE(misc-redundant-expression)
_Static_assert(OBJECT_IS_SHARED == OBJECT_SHARED_BIT, "objects are written as they are stored");

enum {
	MOST_NAMED_OBJECTS = 1000 /* In each process. */
};

struct state {
	struct conversion *conversion;
	OTF2_AttributeRef waits_for, wakes, barrier_threads, failed, waits_for_lock, polled;
	GMutex lock; /* For the processes' sets of objects. */
};

/* The places in struct unfinished's data. Each of its two attributes is left out if it is 0. */
enum {
	FIRST_ATTRIBUTE,
	FIRST_VALUE,
	SECOND_ATTRIBUTE,
	SECOND_VALUE
};

static void *start(struct conversion *conversion)
{
	struct state *state = g_new0(struct state, 1);

	state->conversion = conversion;
	g_mutex_init(&state->lock);
	return state;
}

static void take_over(void *data, struct process *process, void *earlier_data,
		      struct process *earlier)
{
	process->state[TRANSLATOR_waits] = g_steal_pointer(&earlier->state[TRANSLATOR_waits]);
}

static void prepare(void *data)
{
	struct state *state = data;
	struct registry *registry = state->conversion->registry;

	state->waits_for = registry_attribute(registry, ATTRIBUTE_WAITS_FOR, OTF2_TYPE_UINT64);
	state->wakes = registry_attribute(registry, ATTRIBUTE_WAKES, OTF2_TYPE_UINT64);
	state->barrier_threads =
		registry_attribute(registry, ATTRIBUTE_BARRIER_THREADS, OTF2_TYPE_UINT64);
	state->failed = registry_attribute(registry, ATTRIBUTE_WAIT_FAILED, OTF2_TYPE_UINT64);
	state->waits_for_lock =
		registry_attribute(registry, ATTRIBUTE_WAITS_FOR_LOCK, OTF2_TYPE_UINT64);
	state->polled = registry_attribute(registry, ATTRIBUTE_POLLED, OTF2_TYPE_UINT64);
}

static void add_attribute(OTF2_AttributeList *list, OTF2_AttributeRef attribute, uint64_t value)
{
	if (value && !OTF2_AttributeList_TestAttributeByID(list, attribute))
		OTF2_AttributeList_AddUint64(list, attribute, value);
}

static void add_to_leave(struct track *track, const struct unfinished *call)
{
	add_attribute(track->leave_attributes, call->data[FIRST_ATTRIBUTE],
		      call->data[FIRST_VALUE]);
	add_attribute(track->leave_attributes, call->data[SECOND_ATTRIBUTE],
		      call->data[SECOND_VALUE]);
}

static void note_object(struct state *state, struct track *track, uint64_t object)
{
	void **latest = &track->state[TRANSLATOR_waits];
	GHashTable **objects = (GHashTable **)&track->process->state[TRANSLATOR_waits];

	if (*latest == GSIZE_TO_POINTER(object))
		return;
	*latest = GSIZE_TO_POINTER(object);
	if (!place_module(catalogue_place_at(track->process, object & ~OBJECT_IS_SHARED)))
		return;

	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&state->lock);
	*objects = *objects ?: g_hash_table_new(NULL, NULL);
	if (g_hash_table_size(*objects) < MOST_NAMED_OBJECTS)
		g_hash_table_add(*objects, *latest);
}

static void expect_wait(struct state *state, struct track *track, struct barrier_arrival wait)
{
	note_object(state, track, wait.object);
	track_expect(track, (struct unfinished){ add_to_leave,
						 { state->waits_for, wait.object,
						   state->barrier_threads, wait.threads } });
}

static void expect(struct track *track, OTF2_AttributeRef attribute, uint64_t value)
{
	track_expect(track, (struct unfinished){ add_to_leave, { attribute, value } });
}

static void note_failure(const struct state *state, struct track *track)
{
	const struct unfinished *expected = track_take_expected(track, add_to_leave);

	if (!expected)
		return;

	struct unfinished call = *expected;
	call.data[SECOND_ATTRIBUTE] = state->failed;
	call.data[SECOND_VALUE] = 1;
	call.complete = add_to_leave;
	track_expect(track, call);
}

static void event(void *data, struct track *track, const struct record *record)
{
	struct state *state = data;
	const uint64_t *number = record_as(record, uint64_t);

	if (record->kind == EVENT_WAIT_FAILED)
		note_failure(state, track);
	else if (record->kind == EVENT_WAITS_FOR_LOCK)
		expect(track, state->waits_for_lock, record->argument);
	else if (record->kind == EVENT_WAITS_FOR && number)
		expect_wait(state, track, (struct barrier_arrival){ *number });
	else if (record->kind == EVENT_MEETS_AT && record_as(record, struct barrier_arrival))
		expect_wait(state, track, *(const struct barrier_arrival *)record->payload);
	else if (record->kind == EVENT_WAKES && number)
		expect(track, state->wakes, *number);
	else if (record->kind == EVENT_POLLED && number)
		add_attribute(
			track->attributes, state->polled,
			(uint64_t)((unsigned __int128)*number * track->process->timeline.scale >>
				   32));
}

static void name_object(void *object, void *same, void *process)
{
	uint64_t address = GPOINTER_TO_SIZE(object) & ~OBJECT_IS_SHARED;
	g_autofree char *name =
		process_name_variable(process, catalogue_place_at(process, address));
	g_autofree char *key =
		g_strdup_printf(PROPERTY_OBJECT_NAME "%zu", GPOINTER_TO_SIZE(object));

	if (name)
		process_set_text(process, key, name);
}

static void describe(void *data)
{
	const GPtrArray *processes = ((struct state *)data)->conversion->processes;

	for (guint i = 0; i < processes->len; i++) {
		struct process *process = processes->pdata[i];

		if (process->state[TRANSLATOR_waits])
			g_hash_table_foreach(process->state[TRANSLATOR_waits], name_object,
					     process);
	}
}

static void finish(void *data)
{
	struct state *state = data;
	const GPtrArray *processes = state->conversion->processes;

	for (guint i = 0; i < processes->len; i++)
		g_clear_pointer(&((struct process *)processes->pdata[i])->state[TRANSLATOR_waits],
				g_hash_table_unref);
	g_mutex_clear(&state->lock);
	g_free(state);
}

const struct translator waits_translator = {
	.start = start,
	.take_over = take_over,
	.prepare = prepare,
	.event = event,
	.describe = describe,
	.finish = finish,
};
