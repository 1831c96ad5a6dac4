/* MPI-IO in all its forms, for many rounds. */
#include "../many/many.h"

#include <mpi.h>

#define DATA data, 4, MPI_INT
#define STATUS MPI_STATUS_IGNORE
#define WAIT CALL(MPI_Wait, &request, STATUS)

static int data[4];
static MPI_File file;
static MPI_Request request;

/* The forms of `verb`, which is read or write. */
#define ACCESS(verb, turn)                                                              \
	switch ((turn) % 14) {                                                          \
		FORM(0, CALL(MPI_File_##verb##_at, file, 0, DATA, STATUS))              \
		FORM(1, CALL(MPI_File_##verb##_at_all, file, 0, DATA, STATUS))          \
		FORM(2, CALL(MPI_File_##verb, file, DATA, STATUS))                      \
		FORM(3, CALL(MPI_File_##verb##_all, file, DATA, STATUS))                \
		FORM(4, CALL(MPI_File_i##verb##_at, file, 0, DATA, &request), WAIT)     \
		FORM(5, CALL(MPI_File_i##verb##_at_all, file, 0, DATA, &request), WAIT) \
		FORM(6, CALL(MPI_File_i##verb, file, DATA, &request), WAIT)             \
		FORM(7, CALL(MPI_File_i##verb##_all, file, DATA, &request), WAIT)       \
		FORM(8, CALL(MPI_File_##verb##_at_all_begin, file, 0, DATA),            \
		     CALL(MPI_File_##verb##_at_all_end, file, data, STATUS))            \
		FORM(9, CALL(MPI_File_##verb##_all_begin, file, DATA),                  \
		     CALL(MPI_File_##verb##_all_end, file, data, STATUS))               \
		FORM(10, CALL(MPI_File_##verb##_shared, file, DATA, STATUS))            \
		FORM(11, CALL(MPI_File_##verb##_ordered, file, DATA, STATUS))           \
		FORM(12, CALL(MPI_File_i##verb##_shared, file, DATA, &request), WAIT)   \
		FORM(13, CALL(MPI_File_##verb##_ordered_begin, file, DATA),             \
		     CALL(MPI_File_##verb##_ordered_end, file, data, STATUS))           \
	}

static void open_file(void)
{
	CHECK(!CALL(MPI_File_open, MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR,
		    MPI_INFO_NULL, &file));
}

static void write_all(void)
{
	for (int round = 0; round < ROUNDS / 2; round++) {
		ACCESS(write, round)
		EXPECT("mpi-written data", sizeof data);
	}
}

static void read_all(void)
{
	for (int round = 0; round < ROUNDS / 2; round++) {
		CALL(MPI_File_seek, file, 0, MPI_SEEK_SET);
		ACCESS(read, round)
		EXPECT("mpi-read data", sizeof data);
		CHECK(CALL(MPI_File_read_at, file, 0, data, -1, MPI_INT, STATUS));
	}
}

int main(void)
{
	MPI_Init(NULL, NULL);
	open_file();
	write_all();
	CALL(MPI_File_sync, file);
	CALL(MPI_File_close, &file);
	open_file();
	read_all();
	CALL(MPI_File_close, &file);
	for (int i = 0; i < ROUNDS / 200; i++) {
		open_file();
		CALL(MPI_File_close, &file);
	}
	MPI_Finalize();
	return write_expectations();
}
