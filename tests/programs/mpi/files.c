/* Two ranks write 3 blocks of 40 bytes each to shared.dat, and read 2 back. */
#include "check.h"

int main(void)
{
	int rank = start(), data[10] = { 0 };
	MPI_Request request;
	MPI_File file;

	CHECK(MPI_File_open(WORLD, "missing/file", MPI_MODE_RDONLY, MPI_INFO_NULL, &file));
	CHECK(!MPI_File_open(WORLD, "shared.dat", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL,
			     &file));
	MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
	MPI_File_write_at_all(file, 10 * rank, data, 10, MPI_INT, MPI_STATUS_IGNORE);
	MPI_File_seek(file, 20 + 10 * rank, MPI_SEEK_SET);
	MPI_File_write(file, data, 10, MPI_INT, MPI_STATUS_IGNORE);
	MPI_File_write_at_all_begin(file, 40 + 10 * rank, data, 10, MPI_INT);
	MPI_File_write_at_all_end(file, data, MPI_STATUS_IGNORE);
	MPI_File_sync(file);
	MPI_File_iread_at(file, 10 * rank, data, 10, MPI_INT, &request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	MPI_File_read_at(file, 0, data, 10, MPI_INT, MPI_STATUS_IGNORE);
	MPI_File_close(&file);
	MPI_Barrier(WORLD);
	if (rank == 1)
		MPI_File_delete("shared.dat", MPI_INFO_NULL);
	return MPI_Finalize();
}
