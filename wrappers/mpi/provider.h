/* Finds the library that would have served an MPI call without us, and the module for its ABI. */
#pragma once

#include "wrappers/mpi/module.h"

struct provider {
	void *address; /* NULL if no loaded library defines the name. It stays loaded. */
	bool global;   /* Else other callers may be served by another library. */
	const struct mpi_module *module; /* NULL if its calls cannot be traced. */
};

/* Warns, once, of a library that cannot be traced. Uses the loader, and may change errno. */
struct provider provider_find(const char *name, const void *caller);
