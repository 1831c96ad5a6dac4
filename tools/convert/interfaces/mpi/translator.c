#include "tools/convert/interfaces/mpi/state.h"
#include "tools/convert/interfaces/mpi/survey.h"

static void clear_record(void *record)
{
	g_free((void *)((struct record *)record)->payload);
}

static void free_rank(void *data)
{
	struct mpi_rank *rank = data;

	g_clear_pointer(&rank->definitions, g_array_unref);
	g_array_unref(rank->clock_marks);
	g_clear_pointer(&rank->views, g_hash_table_unref);
	g_clear_pointer(&rank->deduced, g_hash_table_unref);
	g_clear_pointer(&rank->foreign_ends, g_hash_table_unref);
	g_free(rank);
}

static void *start(struct conversion *conversion)
{
	struct mpi_state *state = g_new0(struct mpi_state, 1);

	state->conversion = conversion;
	state->ranks = g_ptr_array_new_with_free_func(free_rank);
	state->ranked = g_ptr_array_new();
	state->objects = g_ptr_array_new_with_free_func(mpi_object_free);
	state->by_identity = mpi_table_by_bytes(NULL);
	state->groups = mpi_table_by_bytes(NULL);
	state->groups_by_runs = mpi_table_by_bytes(NULL);
	state->pending = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return state;
}

static struct mpi_rank *rank_of(struct mpi_state *state, struct process *process)
{
	struct mpi_rank *rank = process->state[TRANSLATOR_mpi];

	if (rank)
		return rank;
	rank = process->state[TRANSLATOR_mpi] = g_new0(struct mpi_rank, 1);
	rank->process = process;
	rank->definitions = g_array_new(FALSE, FALSE, sizeof(struct record));
	g_array_set_clear_func(rank->definitions, clear_record);
	rank->clock_marks = g_array_new(FALSE, FALSE, sizeof(struct mpi_clock_mark));
	g_ptr_array_add(state->ranks, rank);
	return rank;
}

/* A definition can be understood only with those of the other ranks, so it is kept for later. */
static void keep_definition(struct mpi_state *state, struct process *process,
			    const struct record *record)
{
	struct mpi_rank *rank = rank_of(state, process);
	struct record copy = *record;

	rank->has_incomplete_receives |= record->kind == DEFINE_MPI_INCOMPLETE_RECEIVES;
	state->conversion->needs_whole_job |= rank->has_incomplete_receives;
	copy.payload = g_memdup(record->payload, record->size);
	g_array_append_val(rank->definitions, copy);
}

static bool is_job_wide(unsigned kind)
{
	return kind != DEFINE_MPI_PENDING_RECEIVES && kind != DEFINE_MPI_CLOCK_MARK;
}

static bool only_adds(unsigned kind)
{
	return !is_job_wide(kind);
}

static void define(void *data, struct process *process, const struct record *record)
{
	struct mpi_state *state = data;

	if (is_job_wide(record->kind))
		keep_definition(state, process, record);
	else if (record->kind == DEFINE_MPI_CLOCK_MARK && record_as(record, struct mpi_clock_mark))
		g_array_append_vals(rank_of(state, process)->clock_marks, record->payload, 1);
	else if (record->kind == DEFINE_MPI_PENDING_RECEIVES &&
		 record_as(record, struct mpi_pending_receives))
		g_hash_table_insert(state->pending, process,
				    g_memdup(record->payload, record->size));
}

static void unify(void *state)
{
	mpi_form_worlds(state);
	mpi_resolve_objects(state);
}

static void prepare(void *state)
{
	mpi_register_objects(state);
	mpi_deduce_receives(state);
}

static void event(void *state, struct track *track, const struct record *record)
{
	if (!track_depth(track) || mpi_skip_void(&mpi_track(track)->void_events, record))
		return;
	switch (record->kind) {
	case EVENT_MPI_SEND ... EVENT_MPI_RECEIVE_DONE:
	case EVENT_MPI_RECEIVE_FREED:
		mpi_put_message(track, record);
		break;
	case EVENT_MPI_SEND_DONE_SHORT:
		OTF2_EvtWriter_MpiIsendComplete(track->writer, NULL, track->now, record->argument);
		break;
	case EVENT_MPI_RECEIVE_START_SHORT:
		OTF2_EvtWriter_MpiIrecvRequest(track->writer, NULL, track->now, record->argument);
		break;
	case EVENT_MPI_SEND_DONE ... EVENT_MPI_COLLECTIVE_START:
		if (record_as(record, struct mpi_step))
			mpi_put_step(track, record->kind, record->payload);
		break;
	case EVENT_MPI_COLLECTIVE_BEGIN ... EVENT_MPI_COLLECTIVE_DONE:
		mpi_put_collective(track, record);
		break;
	case EVENT_MPI_TRANSFER ... EVENT_MPI_TRANSFER_DONE:
		if (record_as(record, struct mpi_transfer))
			mpi_put_transfer(track, record->kind, record->payload);
		break;
	case EVENT_MPI_TRANSFERS_DONE:
		if (record_as(record, struct mpi_transfers_done))
			mpi_put_transfers_done(track, record->payload);
		break;
	case EVENT_MPI_SYNC:
		if (record_as(record, struct mpi_sync))
			mpi_put_sync(track, record->payload);
		break;
	case EVENT_MPI_FILE_OPEN ... EVENT_MPI_FILE_DELETE:
		if (record_as(record, struct mpi_file_change))
			mpi_put_file_change(track, record->kind, record->payload);
		break;
	case EVENT_MPI_FILE_SEEK:
		if (record_as(record, struct mpi_file_seek))
			mpi_put_seek(track, record->payload);
		break;
	case EVENT_MPI_ACCESS_BEGIN ... EVENT_MPI_ACCESS_DONE:
		if (record_as(record, struct mpi_file_access))
			mpi_put_access(state, track, record->kind, record->payload);
		break;
	}
}

static void interrupt_track(void *state, struct track *track)
{
	mpi_abandon_accesses(track);
	mpi_track_free(track);
}

static void finish(void *data)
{
	struct mpi_state *state = data;

	g_hash_table_unref(state->pending);
	g_hash_table_unref(state->groups_by_runs);
	g_hash_table_unref(state->groups);
	g_hash_table_unref(state->by_identity);
	g_ptr_array_unref(state->objects);
	g_ptr_array_unref(state->ranked);
	g_ptr_array_unref(state->ranks);
	g_free(state);
}

const struct translator mpi_translator = {
	.start = start,
	.define = define,
	.only_adds = only_adds,
	.is_job_wide = is_job_wide,
	.unify = unify,
	.order_events = mpi_order_events,
	.prepare = prepare,
	.event = event,
	.settle_track = mpi_settle_foreign_ends,
	.interrupt_track = interrupt_track,
	.end_track = interrupt_track,
	.describe = mpi_describe_pending,
	.write_definitions = mpi_write_definitions,
	.finish = finish,
};
