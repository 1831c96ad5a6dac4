/* A first look at a job's MPI events, before its clocks are aligned: it pairs up those that must
 * have happened in order. */
#pragma once

#include "tools/convert/clocks/evidence.h"

void mpi_order_events(void *state, struct evidence *evidence);
