/* All that the statements in calls.table, and the wrappers generated from it, may use. */
#pragma once

#include "wrappers/io/parent.h"
#include "wrappers/mpi/module/collectives.h"
#include "wrappers/mpi/module/completion.h"
#include "wrappers/mpi/module/creation.h"
#include "wrappers/mpi/module/errors.h"
#include "wrappers/mpi/module/expected.h"
#include "wrappers/mpi/module/files.h"
#include "wrappers/mpi/module/freed.h"
#include "wrappers/mpi/module/init.h"
#include "wrappers/mpi/module/messages.h"
#include "wrappers/mpi/module/starts.h"
#include "wrappers/mpi/module/transfers.h"
#include "wrappers/mpi/module/windows.h"
#include "wrappers/mpi/module/world.h"

#define OUT EACH(out_count, out_type)
#define IN EACH(in_count, in_type)

#define KIND_ORDINARY(name, role)            \
	{                                    \
		name, INTERFACE_MPI, role, 0 \
	}
#define KIND_POLL(name, role)                                \
	{                                                    \
		name, INTERFACE_MPI, role, CALL_MAY_THROTTLE \
	}
#define KIND_QUERY(name, role)                                       \
	{                                                            \
		name, INTERFACE_MPI_QUERIES, role, CALL_MAY_THROTTLE \
	}
#define FUNCTION(name, wrapper, role, kind)             \
	{                                               \
		KIND_##kind(name, ROLE_##role), wrapper \
	}

extern struct mpi_function mpi_functions[];
