/* Translates locks, and passes the life of threads on to threads.c. */
#include "tools/convert/interfaces/pthread/translator.h"

#include "tools/convert/interfaces/pthread/lock_properties.h"
#include "tools/convert/interfaces/pthread/threads.h"
#include "tools/otf2/vocabulary.h"

struct process_state {
	struct threads *threads;
	GArray *locks; /* Lock N is at N - 1. */
};

/* What one track has of one lock. */
struct hold {
	uint32_t lock, order, depth;
	uint64_t acquisitions; /* Not counting repeats while it is held. */
};

struct track_state {
	GHashTable *holds;
	struct hold *latest;
};

static struct process_state *state_of(struct process *process)
{
	struct process_state *state = process->state[TRANSLATOR_pthread];

	if (!state) {
		state = process->state[TRANSLATOR_pthread] = g_new0(struct process_state, 1);
		state->threads = threads_new();
		state->locks = g_array_new(FALSE, FALSE, sizeof(struct lock));
	}
	return state;
}

static void define(void *conversion, struct process *process, const struct record *record)
{
	struct process_state *state = state_of(process);
	const struct lock_definition *definition = record_as(record, struct lock_definition);

	if (record->kind != DEFINE_LOCK) {
		threads_define(state->threads, record);
	} else if (definition && definition->id == state->locks->len + 1) {
		struct lock lock = { 0 };

		memcpy(&lock.stored, definition, MIN(record->size, sizeof lock.stored));
		g_array_append_val(state->locks, lock);
	}
}

static bool only_adds(unsigned kind)
{
	return kind != DEFINE_THREAD && kind != DEFINE_FOUND_THREAD;
}

static void take_over(void *data, struct process *process, void *earlier_data,
		      struct process *earlier)
{
	threads_take_over(state_of(process)->threads, state_of(earlier)->threads);
}

static void prepare(void *data)
{
	const struct conversion *conversion = data;
	const GPtrArray *processes = conversion->processes;

	for (guint i = 0; i < processes->len; i++)
		threads_prepare(state_of(processes->pdata[i])->threads, processes->pdata[i]);
}

static void begin_track(void *conversion, struct track *track)
{
	struct track_state *state = track->state[TRANSLATOR_pthread] =
		g_new0(struct track_state, 1);

	state->holds = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	threads_begin_track(state_of(track->process)->threads, track);
}

/* NULL if the lock is not defined. */
static struct hold *hold_of(struct track *track, uint32_t lock)
{
	struct track_state *state = track->state[TRANSLATOR_pthread];

	if (state->latest && state->latest->lock == lock)
		return state->latest;
	if (!lock || lock > state_of(track->process)->locks->len)
		return NULL;
	if (!(state->latest = g_hash_table_lookup(state->holds, GUINT_TO_POINTER(lock)))) {
		state->latest = g_new0(struct hold, 1);
		state->latest->lock = lock;
		g_hash_table_insert(state->holds, GUINT_TO_POINTER(lock), state->latest);
	}
	return state->latest;
}

void pthread_write_acquire(struct track *track, OTF2_Paradigm paradigm, const struct record *record)
{
	const struct lock_acquire *acquire = record_as(record, struct lock_acquire);
	struct hold *hold = acquire ? hold_of(track, acquire->lock) : NULL;

	if (!hold)
		return;
	hold->acquisitions += !hold->depth++ || hold->order != acquire->order;
	hold->order = acquire->order;
	OTF2_EvtWriter_ThreadAcquireLock(track->writer, NULL, track->now, paradigm, hold->lock,
					 hold->order);
}

void pthread_write_release(struct track *track, OTF2_Paradigm paradigm, const struct record *record)
{
	struct hold *hold = hold_of(track, record->argument);

	if (!hold || !hold->depth)
		return;
	hold->depth--;
	OTF2_EvtWriter_ThreadReleaseLock(track->writer, NULL, track->now, paradigm, hold->lock,
					 hold->order);
}

static void write_suspension(struct track *track, const struct record *record)
{
	const struct thread_suspension *suspension = record_as(record, struct thread_suspension);

	if (!suspension || !suspension->ticks)
		return;
	track_begin_gap(track, GAP_SUSPENDED);
	if (suspension->ticks == UINT64_MAX)
		return;

	OTF2_TimeStamp end = MIN(track->process->end,
				 process_time(track->process, record->ticks + suspension->ticks));
	if (track->merge)
		track->merge(track, end);
	track->now = MAX(track->now, end);
	track_end_gap(track);
}

static void event(void *conversion, struct track *track, const struct record *record)
{
	if (record->kind == EVENT_LOCK_ACQUIRE)
		pthread_write_acquire(track, OTF2_PARADIGM_PTHREAD, record);
	else if (record->kind == EVENT_LOCK_RELEASE)
		pthread_write_release(track, OTF2_PARADIGM_PTHREAD, record);
	else if (record->kind == EVENT_SUSPENSION)
		write_suspension(track, record);
	else
		threads_event(state_of(track->process)->threads, track, record);
}

static void end_track(void *conversion, struct track *track)
{
	struct track_state *state = track->state[TRANSLATOR_pthread];
	struct process_state *shared = state_of(track->process);
	GHashTableIter holds;

	g_hash_table_iter_init(&holds, state->holds);
	for (struct hold *hold; g_hash_table_iter_next(&holds, NULL, (void **)&hold);)
		__atomic_add_fetch(
			&g_array_index(shared->locks, struct lock, hold->lock - 1).recorded,
			hold->acquisitions, __ATOMIC_RELAXED);
	g_hash_table_unref(state->holds);
	g_free(state);
	threads_end_track(shared->threads, track);
}

static void describe(void *data)
{
	const struct conversion *conversion = data;
	const GPtrArray *processes = conversion->processes;
	g_autoptr(GHashTable) shared = shared_locks_new();
	bool complete = !(conversion->partial & INTERFACE_PTHREAD);

	for (guint i = 0; i < processes->len; i++)
		shared_locks_add(shared, processes->pdata[i], state_of(processes->pdata[i])->locks);
	shared_locks_number(shared, conversion->ranks);
	for (guint i = 0; i < processes->len; i++)
		complete &= locks_describe(processes->pdata[i],
					   state_of(processes->pdata[i])->locks, shared);
	archive_set_flag(conversion->archive, "OTF2::THREAD_LOCK_EVENT_COMPLETE",
			 ranks_all(conversion->ranks, complete));
	archive_set_flag(conversion->archive, "OTF2::PTHREAD_LOCATION_REUSED", false);
}

static void finish(void *data)
{
	const GPtrArray *processes = ((struct conversion *)data)->processes;

	for (guint i = 0; i < processes->len; i++) {
		struct process_state *state = state_of(processes->pdata[i]);

		threads_free(state->threads);
		g_array_unref(state->locks);
		g_free(state);
	}
}

const struct translator pthread_translator = {
	.define = define,
	.only_adds = only_adds,
	.take_over = take_over,
	.prepare = prepare,
	.begin_track = begin_track,
	.event = event,
	.end_track = end_track,
	.describe = describe,
	.finish = finish,
};
