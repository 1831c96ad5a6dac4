/* The program's MPI library, and what differs between ABIs. The module links no MPI, so that it
 * can never bring in a second one: every symbol is looked up at its first use. */
#pragma once

#include "wrappers/mpi/module.h"
#include "wrappers/mpi/module/header.h"

void library_attach(void *library);
void *library_function(const char *name);
void *library_object(const char *name);

#define LIBRARY_SYMBOL(find, name)                                                \
	({                                                                        \
		static void *symbol_;                                             \
		if (unlikely(!__atomic_load_n(&symbol_, __ATOMIC_RELAXED)))       \
			__atomic_store_n(&symbol_, find(name), __ATOMIC_RELAXED); \
		__atomic_load_n(&symbol_, __ATOMIC_RELAXED);                      \
	})

/* PMPI(Comm_rank)(comm, &rank) bypasses us and any tool. Its errors would reach the program's error
 * handlers, so pass only what a successful call has shown to be valid. */
#define PMPI(name) ((__typeof__(&PMPI_##name))LIBRARY_SYMBOL(library_function, "PMPI_" #name))

#if defined(OPEN_MPI)

#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) ((type)LIBRARY_SYMBOL(library_object, #global))

/* Whether asking for the size cannot raise an error, before any call has vouched for the type. */
static inline bool type_is_safe(MPI_Datatype type)
{
	return type && type != MPI_DATATYPE_NULL;
}

/* Whether it is a handle that stands for any number of requests that were complete from the start.
 */
static inline bool request_is_shared(MPI_Request request)
{
	return request == OMPI_PREDEFINED_GLOBAL(MPI_Request, ompi_request_empty);
}

#else

/* The two highest bits of a handle say where its object is kept, and the next four what it is. */
static inline bool type_is_safe(MPI_Datatype type)
{
	return (unsigned)type >> 26 == (unsigned)MPI_BYTE >> 26;
}

static inline bool request_is_shared(MPI_Request request)
{
	return (unsigned)request >> 30 == (unsigned)MPI_BYTE >> 30;
}

#endif

/* With a count of 0, the type need not be valid. Even a call that reports success may have had a
 * null one: MPICH 5 does so once the program's own error handler has returned. */
static inline uint64_t type_bytes(MPI_Count count, MPI_Datatype type)
{
	MPI_Count size = 0;

	if (count <= 0 || !type || type == MPI_DATATYPE_NULL)
		return 0;
	PMPI(Type_size_x)(type, &size);
	return (uint64_t)count * (uint64_t)size;
}

static inline uint64_t status_bytes(const MPI_Status *status)
{
#if defined(OPEN_MPI)
	return status->_ucount;
#else
	MPI_Count bytes = 0;

	PMPI(Get_elements_x)(status, MPI_BYTE, &bytes);
	return bytes > 0 ? (uint64_t)bytes : 0;
#endif
}
