#include "tools/convert/interfaces/mpi/state.h"
#include "tools/otf2/vocabulary.h"

#include <inttypes.h>

static void describe_receive(const struct mpi_state *state, struct process *process,
			     const struct mpi_pending_receive *receive)
{
	const struct mpi_rank *rank = process->state[TRANSLATOR_mpi];
	const struct mpi_view *comm = mpi_view(rank, receive->comm, MPI_OBJECT_COMM);

	if (!comm)
		return;

	const struct process *sender =
		receive->peer < comm->peers ? mpi_peer(state, rank, comm, receive->peer) : NULL;
	g_autofree char *text =
		g_strdup_printf("%" PRId64 "\t%d\t%s", sender ? sender->rank : -1,
				(int)receive->tag, mpi_comm_name(comm->object) ?: "");
	process_set_text(process, PROPERTY_PENDING_RECEIVE, text);
}

static void describe_process(void *process, void *table, void *state)
{
	const struct mpi_pending_receives *receives = table;

	for (size_t i = 0; i < G_N_ELEMENTS(receives->slots); i++)
		if (receives->slots[i].comm != PENDING_NONE)
			describe_receive(state, process, &receives->slots[i]);
}

void mpi_describe_pending(void *state)
{
	g_hash_table_foreach(((struct mpi_state *)state)->pending, describe_process, state);
}
