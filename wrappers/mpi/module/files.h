/* MPI-IO. The POSIX calls that MPI makes for it are recorded inside, by their own wrappers. */
#pragma once

#include "wrappers/mpi/module/call.h"

struct file {
	uint32_t id;
	uint32_t mode;          /* enum mpi_file_mode */
	uint32_t split_request; /* Of the split collective under way. */
	/* The individual pointer, in units of the view. To ask for it costs ROMIO a walk from the
	 * start. */
	MPI_Offset position;
	uint64_t unit; /* In bytes. */
	bool has_gaps;
};

void file_opened(struct mpi_call *call, uint32_t id, MPI_Comm comm, const char *path, int mode,
		 MPI_File made);
void file_deleted(struct mpi_call *call, const char *path);
void file_viewed(MPI_File handle, MPI_Datatype unit, MPI_Datatype layout);
void file_sought(struct mpi_call *call, MPI_File handle, MPI_Offset offset, int whence,
		 bool shared);

/* Copy a file before it is closed: another thread may get its handle at once. */
struct file file_copy(const MPI_File *handle);
void file_closed(struct mpi_call *call, const struct file *file);

/* Begins a read, a write or a flush, as the function's name says. */
void access_begin(struct mpi_call *call, MPI_File handle, MPI_Count count, MPI_Datatype type);

/* The call has succeeded. `offset` is NULL if it names none. */
void access_accepted(struct mpi_call *call, MPI_File handle, const MPI_Offset *offset,
		     MPI_Count count, MPI_Datatype type);

/* Ends a blocking access. A flush has no status. */
void access_end(struct mpi_call *call, int result, const MPI_Status *status);
void access_split_end(struct mpi_call *call, MPI_File handle, const MPI_Status *status);
