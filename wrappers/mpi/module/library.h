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

/* Whether a status describes the message that was truncated, or that an MPI_Isendrecv received. */
#define STATUSES_ARE_COMPLETE true

/* Whether MPI_Request_get_status keeps a request's error from the program's error handler. */
#define GET_STATUS_IS_SILENT true

#else

#if defined(MPI_ABI_VERSION)
/* The predefined handles are small numbers. */
static inline bool type_is_safe(MPI_Datatype type)
{
	return (uintptr_t)type > (uintptr_t)MPI_DATATYPE_NULL && (uintptr_t)type < 0x300;
}
#else
/* The two highest bits of a handle say where its object is kept, and the next four what it is. */
static inline bool type_is_safe(MPI_Datatype type)
{
	return (unsigned)type >> 26 == (unsigned)MPI_BYTE >> 26;
}
#endif

/* MPICH leaves in them what an earlier request had. */
#define STATUSES_ARE_COMPLETE false
#define GET_STATUS_IS_SILENT false

#endif

/* With a count of 0, the type need not be valid. */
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
