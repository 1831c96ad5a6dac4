#include "wrappers/mpi/pending.h"

struct mpi_pending_receives *pending_receives;

static void forget_parents_table(void)
{
	pending_receives = NULL;
}
SHIM_HOOK(HOOK_PROCESS_START, forget_parents_table);

struct mpi_pending_receives *pending_receives_define(void)
{
	static const struct mpi_pending_receives empty = {
		{ [0 ... PENDING_REQUESTS + PENDING_CALLS - 1] = { PENDING_NONE } }
	};

	process_lock();
	if (!pending_receives)
		pending_receives =
			definition_put(DEFINE_MPI_PENDING_RECEIVES, &empty, sizeof empty, NULL, 0);
	process_unlock();
	return pending_receives;
}
