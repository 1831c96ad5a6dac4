/* Each rank opens one file with MPI-IO and writes 100 bytes; rank 0 then adds 10 through a stream.
 */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	char data[100] = { 0 };
	MPI_File file;
	int rank;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_File_open(MPI_COMM_WORLD, "both", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL,
		      &file);
	MPI_File_write_at_all(file, (MPI_Offset)rank * 100, data, 100, MPI_BYTE, MPI_STATUS_IGNORE);
	MPI_File_sync(file);
	MPI_File_close(&file);
	if (!rank) {
		FILE *stream = fopen("both", "a");

		fwrite(data, 1, 10, stream);
		fclose(stream);
	}
	return MPI_Finalize();
}
