/* One-sided transfers in a process whose threads may all call MPI. A synchronisation completes the
 * transfers of every thread, but the converter sees one thread at a time, so here they are followed
 * as they happen. A thread's open puts and atomics to one target share an id, as do its gets. */
#pragma once

#include "wrappers/mpi/module/call.h"

/* Returns the id for a transfer that has no request, or 0 if that is left to the converter. */
uint32_t transfers_open(struct mpi_call *call, uint32_t window, uint32_t target, bool is_get);

/* These go before and after a synchronisation that has succeeded. `target` may be EVERY_TARGET. */
void transfers_sync_begin(struct mpi_call *call);
void transfers_complete(struct mpi_call *call, uint32_t window, uint32_t target,
			enum mpi_completion completion);
