#include "tools/convert/interfaces/pthread/threads.h"

#include "tools/otf2/vocabulary.h"
#include "tools/spool/reader.h"

/* ThreadCreate records follow from the definitions, so that each ThreadBegin has one even where the
 * creator's events are missing. */
struct thread {
	struct thread_definition definition;
	uint64_t number; /* From 1, or undefined if its creator is unknown. */
	bool joined;
	bool announced; /* Only its creator's track touches this. */
};

struct threads {
	GPtrArray *all; /* In the order defined. */
	GHashTable *by_stream;
	GHashTable *by_handle;  /* A GPtrArray for each, in the order defined. */
	GHashTable *by_creator; /* Likewise. */
	GArray *joins, *names, *found;
	OTF2_CommRef contingent;
	OTF2_AttributeRef id_attribute;
};

static GHashTable *new_lists(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
}

struct threads *threads_new(void)
{
	struct threads *threads = g_new0(struct threads, 1);

	threads->all = g_ptr_array_new_with_free_func(g_free);
	threads->by_stream = g_hash_table_new(NULL, NULL);
	threads->by_handle = new_lists();
	threads->by_creator = new_lists();
	threads->joins = g_array_new(FALSE, FALSE, sizeof(struct thread_join));
	threads->names = g_array_new(FALSE, FALSE, sizeof(struct thread_name_definition));
	threads->found = g_array_new(FALSE, FALSE, sizeof(struct found_thread_definition));
	return threads;
}

void threads_free(struct threads *threads)
{
	g_hash_table_unref(threads->by_stream);
	g_hash_table_unref(threads->by_handle);
	g_hash_table_unref(threads->by_creator);
	g_ptr_array_unref(threads->all);
	g_array_unref(threads->joins);
	g_array_unref(threads->names);
	g_array_unref(threads->found);
	g_free(threads);
}

static void add_to_list(GHashTable *lists, uint64_t key, struct thread *thread)
{
	GPtrArray *list = g_hash_table_lookup(lists, GSIZE_TO_POINTER(key));

	if (!list)
		g_hash_table_insert(lists, GSIZE_TO_POINTER(key), list = g_ptr_array_new());
	g_ptr_array_add(list, thread);
}

static struct thread *thread_of(const struct threads *threads, uint32_t stream)
{
	return g_hash_table_lookup(threads->by_stream, GUINT_TO_POINTER(stream));
}

void threads_define(struct threads *threads, const struct record *record)
{
	const struct thread_definition *definition = record_as(record, struct thread_definition);

	if (record->kind == DEFINE_THREAD && definition &&
	    !thread_of(threads, definition->stream)) {
		struct thread *thread = g_new0(struct thread, 1);

		thread->definition = *definition;
		thread->number = OTF2_UNDEFINED_UINT64;
		g_ptr_array_add(threads->all, thread);
		g_hash_table_insert(threads->by_stream, GUINT_TO_POINTER(definition->stream),
				    thread);
		add_to_list(threads->by_handle, definition->handle, thread);
	} else if (record->kind == DEFINE_THREAD_JOIN && record_as(record, struct thread_join)) {
		g_array_append_vals(threads->joins, record->payload, 1);
	} else if (record->kind == DEFINE_THREAD_NAME &&
		   record_as(record, struct thread_name_definition)) {
		g_array_append_vals(threads->names, record->payload, 1);
	} else if (record->kind == DEFINE_FOUND_THREAD &&
		   record_as(record, struct found_thread_definition)) {
		g_array_append_vals(threads->found, record->payload, 1);
	}
}

void threads_take_over(struct threads *threads, const struct threads *earlier)
{
	for (guint i = 0; i < MIN(threads->all->len, earlier->all->len); i++)
		((struct thread *)threads->all->pdata[i])->announced =
			((const struct thread *)earlier->all->pdata[i])->announced;
}

/* The thread that had the handle when the call was made. Those with one handle never overlap. */
static struct thread *thread_meant(const struct threads *threads, const struct thread_join *join)
{
	const GPtrArray *list =
		g_hash_table_lookup(threads->by_handle, GSIZE_TO_POINTER(join->handle));
	guint after = 0;

	for (guint high = list ? list->len : 0; after < high;) {
		guint middle = (after + high) / 2;

		if (((struct thread *)list->pdata[middle])->definition.created <= join->called)
			after = middle + 1;
		else
			high = middle;
	}
	return after ? list->pdata[after - 1] : NULL;
}

static bool is_thread(const struct track *track)
{
	return track->kind <= STREAM_THREAD && track->type == OTF2_LOCATION_TYPE_CPU_THREAD;
}

static GArray *list_threads(const struct process *process)
{
	GArray *locations = g_array_new(FALSE, FALSE, sizeof(uint64_t));

	for (guint i = 0; i < process->tracks->len; i++) {
		const struct track *track = process->tracks->pdata[i];

		if (is_thread(track))
			g_array_append_val(locations, track->location);
	}
	return locations;
}

static void apply_joins_and_names(const struct threads *threads, const struct process *process)
{
	for (guint i = 0; i < threads->joins->len; i++) {
		struct thread *thread = thread_meant(
			threads, &g_array_index(threads->joins, struct thread_join, i));

		if (thread)
			thread->joined = true;
	}
	for (guint i = 0; i < threads->names->len; i++) {
		const struct thread_name_definition *name =
			&g_array_index(threads->names, struct thread_name_definition, i);
		const struct thread *thread = thread_meant(threads, &name->thread);
		struct track *track =
			thread ? process_track(process, thread->definition.stream) : NULL;

		if (track && name->name[0]) {
			g_free(track->name);
			track->name = g_strndup(name->name, sizeof name->name);
		}
	}
}

static void backdate_found_threads(const struct threads *threads, const struct process *process)
{
	for (guint i = 0; i < threads->found->len; i++) {
		const struct found_thread_definition *thread =
			&g_array_index(threads->found, struct found_thread_definition, i);
		struct track *track = process_track(process, thread->stream);
		OTF2_TimeStamp found = MAX(process->start, process_time(process, thread->found));

		if (track && track->kind == STREAM_THREAD)
			track->start = MIN(track->start, found - MIN(thread->cpu_nanoseconds,
								     found - process->start));
	}
}

void threads_prepare(struct threads *threads, struct process *process)
{
	struct registry *registry = process->conversion->registry;
	g_autoptr(GArray) members = list_threads(process);
	uint64_t count = 0;

	if (members->len < 2)
		return;
	threads->contingent =
		registry_thread_comm(registry, OTF2_PARADIGM_PTHREAD, members, process);
	threads->id_attribute = registry_attribute(registry, ATTRIBUTE_THREAD_ID, OTF2_TYPE_UINT64);
	for (guint i = 1; i < process->tracks->len; i++) {
		struct track *track = process->tracks->pdata[i];
		struct thread *thread = is_thread(track) ? thread_of(threads, track->stream) : NULL;
		const struct track *creator =
			thread ? process_track(process, thread->definition.creator) : NULL;

		if (creator && is_thread(creator)) {
			thread->number = ++count;
			add_to_list(threads->by_creator, creator->stream, thread);
		}
		/* Its life is known even if a ring has overwritten its first events. */
		if (thread && track->chunks->len &&
		    g_array_index(track->chunks, struct chunk, 0).header.sequence)
			track->start = CLAMP(process_time(process, thread->definition.started),
					     process->start, track->start);
	}
	apply_joins_and_names(threads, process);
	backdate_found_threads(threads, process);
}

static void announce(const struct threads *threads, struct track *track, struct thread *thread)
{
	if (!thread->announced)
		OTF2_EvtWriter_ThreadCreate(track->writer, NULL, track->now, threads->contingent,
					    thread->number);
	thread->announced = true;
}

/* Announces the track's threads whose creation came before `time`. */
static void announce_until(const struct threads *threads, struct track *track, OTF2_TimeStamp time)
{
	const GPtrArray *created =
		g_hash_table_lookup(threads->by_creator, GUINT_TO_POINTER(track->stream));

	for (guint i = 0; created && i < created->len; i++) {
		struct thread *thread = created->pdata[i];

		if (process_time(track->process, thread->definition.created) < time)
			announce(threads, track, thread);
	}
}

void threads_begin_track(const struct threads *threads, struct track *track)
{
	const struct thread *thread = thread_of(threads, track->stream);

	if (track->kind == STREAM_THREAD && is_thread(track)) {
		OTF2_AttributeList_AddUint64(track->attributes, threads->id_attribute,
					     track->thread_id);
		OTF2_EvtWriter_ThreadBegin(track->writer, track->attributes, track->now,
					   threads->contingent,
					   thread ? thread->number : OTF2_UNDEFINED_UINT64);
	}
	announce_until(threads, track, track->first_record);
}

void threads_event(const struct threads *threads, struct track *track, const struct record *record)
{
	const struct thread_join *join = record_as(record, struct thread_join);
	struct thread *thread = NULL;

	if (record->kind == EVENT_THREAD_CREATE && record_as(record, uint32_t))
		thread = thread_of(threads, *(const uint32_t *)record->payload);
	else if (record->kind == EVENT_THREAD_JOIN && join)
		thread = thread_meant(threads, join);
	if (!thread || thread->number == OTF2_UNDEFINED_UINT64 || !is_thread(track))
		return;

	if (record->kind == EVENT_THREAD_JOIN && thread->joined)
		OTF2_EvtWriter_ThreadWait(track->writer, NULL, track->now, threads->contingent,
					  thread->number);
	else if (record->kind == EVENT_THREAD_CREATE && thread->definition.creator == track->stream)
		announce(threads, track, thread);
}

void threads_end_track(const struct threads *threads, struct track *track)
{
	const struct thread *thread = thread_of(threads, track->stream);

	announce_until(threads, track, OTF2_UNDEFINED_TIMESTAMP);
	if (track->kind == STREAM_THREAD && is_thread(track))
		OTF2_EvtWriter_ThreadEnd(track->writer, NULL, track->now, threads->contingent,
					 thread && thread->joined ? thread->number
								  : OTF2_UNDEFINED_UINT64);
}
