/* Receives whose requests were freed before they completed. Each will take a message unseen, and
 * the converter works out which. Any thread may call in. */
#pragma once

#include "wrappers/mpi/module/call.h"

/* `posted` has the communicator, request, source and tag of the receive. */
void freed_add(const struct mpi_message *posted);

/* Records them in the call that has ended MPI, the first by which they are known to be over. */
void freed_report(struct mpi_call *call);
