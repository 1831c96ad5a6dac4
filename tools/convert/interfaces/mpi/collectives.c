/* Collectives on communicators and windows. One that has begun is always ended. */
#include "tools/convert/interfaces/mpi/state.h"

_Static_assert((int)OPERATION_ALLREDUCE == OTF2_COLLECTIVE_OP_ALLREDUCE &&
		       (int)OPERATION_DESTROY_HANDLE_AND_DEALLOCATE ==
			       OTF2_COLLECTIVE_OP_DESTROY_HANDLE_AND_DEALLOCATE,
	       "operations are numbered as in OTF2");

/* The places in struct unfinished's data. */
enum {
	BEGUN_REF,
	BEGUN_OPERATION,
	BEGUN_ROOT
};

static void cut_off_on_comm(struct track *track, const struct unfinished *begun)
{
	OTF2_EvtWriter_MpiCollectiveEnd(track->writer, NULL, track->now,
					begun->data[BEGUN_OPERATION], begun->data[BEGUN_REF],
					begun->data[BEGUN_ROOT], 0, 0);
}

static void cut_off_on_window(struct track *track, const struct unfinished *begun)
{
	mpi_end_window_collective(track, begun->data[BEGUN_REF], begun->data[BEGUN_OPERATION],
				  false);
}

static uint32_t checked_root(const struct mpi_view *comm, uint32_t root)
{
	return root < comm->peers || (comm->object->groups[1] && root >= ROOT_THIS_GROUP)
		       ? root
		       : OTF2_COLLECTIVE_ROOT_NONE;
}

static void begin(struct track *track, const struct mpi_collective *collective)
{
	const struct mpi_view *comm = mpi_track_view(track, collective->object, MPI_OBJECT_COMM);
	const struct mpi_view *window =
		mpi_track_view(track, collective->object, MPI_OBJECT_WINDOW);

	if (comm) {
		track_expect(track,
			     (struct unfinished){ cut_off_on_comm,
						  { comm->object->ref, collective->operation,
						    checked_root(comm, collective->root) } });
		OTF2_EvtWriter_MpiCollectiveBegin(track->writer, NULL, track->now);
	} else if (window) {
		track_expect(track,
			     (struct unfinished){ cut_off_on_window,
						  { window->object->ref, collective->operation } });
		OTF2_EvtWriter_RmaCollectiveBegin(track->writer, NULL, track->now);
	}
}

static void put_lifetime(struct track *track, OTF2_CollectiveOp operation, uint32_t id)
{
	const struct mpi_view *comm = mpi_track_view(track, id, MPI_OBJECT_COMM);

	if (comm && operation == OTF2_COLLECTIVE_OP_CREATE_HANDLE)
		OTF2_EvtWriter_CommCreate(track->writer, NULL, track->now, comm->object->ref);
	else if (comm && operation == OTF2_COLLECTIVE_OP_DESTROY_HANDLE)
		OTF2_EvtWriter_CommDestroy(track->writer, NULL, track->now, comm->object->ref);
}

/* MPI_COMM_SELF comes and goes with the world. */
static void put_lifetimes(struct track *track, const struct mpi_collective *collective)
{
	uint32_t id = collective->operation == OPERATION_CREATE_HANDLE ? collective->created
								       : collective->object;

	put_lifetime(track, collective->operation, id);
	if (id == OBJECT_COMM_WORLD)
		put_lifetime(track, collective->operation, OBJECT_COMM_SELF);
}

static void end(struct track *track, const struct mpi_collective *collective)
{
	const struct mpi_view *comm = mpi_track_view(track, collective->object, MPI_OBJECT_COMM);
	const struct mpi_view *window =
		mpi_track_view(track, collective->object, MPI_OBJECT_WINDOW);

	if (comm && track_take_expected(track, cut_off_on_comm)) {
		put_lifetimes(track, collective);
		OTF2_EvtWriter_MpiCollectiveEnd(track->writer, NULL, track->now,
						collective->operation, comm->object->ref,
						checked_root(comm, collective->root),
						collective->sent, collective->received);
	} else if (window && track_take_expected(track, cut_off_on_window)) {
		mpi_end_window_collective(track, window->object->ref, collective->operation, true);
	}
}

static void complete(struct track *track, const struct mpi_collective *collective)
{
	const struct mpi_view *comm = mpi_track_view(track, collective->object, MPI_OBJECT_COMM);

	if (!comm)
		return;
	put_lifetimes(track, collective);
	OTF2_EvtWriter_NonBlockingCollectiveComplete(
		track->writer, NULL, track->now, collective->operation, comm->object->ref,
		checked_root(comm, collective->root), collective->sent, collective->received,
		collective->request);
}

void mpi_put_collective(struct track *track, const struct record *record)
{
	const struct mpi_collective *collective = record->payload;
	bool begins = record->kind == EVENT_MPI_COLLECTIVE_BEGIN;

	if (record->size < (begins ? COLLECTIVE_BEGIN_SIZE : sizeof *collective) ||
	    collective->operation > OPERATION_DESTROY_HANDLE_AND_DEALLOCATE)
		return;
	if (begins)
		begin(track, collective);
	else if (record->kind == EVENT_MPI_COLLECTIVE_END)
		end(track, collective);
	else
		complete(track, collective);
}
