/* Tells which MPI library provides a function, and loads the module for that library's ABI. */
#pragma once

#include "wrappers/mpi/module.h"

/* The module that can wrap `function`, which is called `name`; or NULL, with one warning, if its
 * library cannot be traced. That library then stays loaded. It uses the loader. */
const struct mpi_module *provider_module(const char *name, const void *function);
