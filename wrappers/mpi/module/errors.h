/* Errors that the result of a call does not show. Once the program's own error handler has
 * returned, MPI may report success, so we stand between MPI and such handlers. */
#pragma once

#include "wrappers/mpi/module/library.h"

/* Returns a function to give MPI in place of the program's handler, for any kind of object. */
void *errors_watch(void *handler);

/* Whether any handler has run. Until then there is no need for errors_take(). */
extern bool errors_seen;

/* Returns and forgets the error that a handler was given in this thread's call, or MPI_SUCCESS. */
int errors_take(void);

/* Such as MPI_ERR_TRUNCATE. */
int errors_class(int error);
