/* A first look at a job's MPI records, before its clocks are aligned: it pairs up the events that
 * must have happened in order. */
#pragma once

#include "tools/convert/clocks/evidence.h"
#include "tools/convert/core/model.h"

/* The processes need only their clocks and timelines, and are left as they were. Returns the clock
 * of the lowest rank, or else of the first process. */
uint32_t mpi_survey(const struct conversion *conversion, struct evidence *evidence);
