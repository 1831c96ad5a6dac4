/* Between libshim.so, which redirects MPI's names, and the module that wraps one MPI ABI. */
#pragma once

#include "shim/shim.h"

struct mpi_function {
	struct call call;
	void *wrapper;
	void *next; /* What the wrapper calls, unless mpi_detour says otherwise. */
};

struct mpi_module {
	const char *version;
	void (*attach)(
		void *library); /* Takes the MPI library's handle, before any wrapper runs. */
	struct mpi_function *functions; /* The last has no name. */
	/* These stand in for any Fortran binding, and for one that returns a real number. */
	void *fortran_wrapper, *fortran_real_wrapper;
};

#define MPI_MODULE_SYMBOL "tracerun_mpi_module"

/* Set just before a jump to a wrapper, which takes it and clears `next`. */
struct mpi_detour {
	void *next;
	struct mpi_function *function;
};

extern SHIM_THREAD_LOCAL struct mpi_detour mpi_detour SHIM_API(mpi_detour);
