/* The process's table of pending receives. It lies outside the modules, which are not told of a
 * fork. */
#pragma once

#include "shim/format/mpi.h"
#include "shim/shim.h"

/* In the spool; NULL until it is defined. */
extern struct mpi_pending_receives *pending_receives SHIM_API(pending_receives);

/* Defines and returns it. NULL if there is no room. */
struct mpi_pending_receives *pending_receives_define(void) SHIM_API(pending_receives_define);
