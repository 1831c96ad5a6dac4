/* All that one MPI declares. The build preprocesses this file to list its functions. */

/* Open MPI still serves old binaries the functions that MPI 3 removed. */
#define OMPI_OMIT_MPI1_COMPAT_DECLS 0

#include <mpi.h>

#if MPI_VERSION < 4 && !defined(MPI_SESSION_NULL)
#include "wrappers/mpi/module/newer_calls.h"
#endif

#if defined(MPI_ABI_VERSION)
#define TRACERUN_MPI_ABI standard
#elif defined(OPEN_MPI)
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif
#define TRACERUN_MPI_ABI openmpi
#elif defined(MPICH_VERSION) || defined(MPICH)
#define TRACERUN_MPI_ABI mpich
#endif
