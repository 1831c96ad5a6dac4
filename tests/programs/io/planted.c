/* planted SCENE fault|twin: MPI ranks that do their I/O in a slow way, or the same in a good way.
 */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : abort())
#define SCENE static __attribute__((noinline)) void

enum {
	MIB = 1 << 20,
	PIECES = 20000,
	PIECE = 64,
};

static char data[8 * MIB];
static int rank, ranks, is_fault;

static const char *own_name(int step)
{
	static char name[64];

	snprintf(name, sizeof name, "out/%d.%d", rank, step);
	return name;
}

static MPI_File open_shared(void)
{
	MPI_File file;

	MPI_File_open(MPI_COMM_WORLD, "out/shared", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL,
		      &file);
	return file;
}

SCENE small(void)
{
	MPI_File file = open_shared();
	MPI_Offset start = (MPI_Offset)rank * PIECES * PIECE;

	MPI_File_seek(file, start, MPI_SEEK_SET);
	for (int i = 0; is_fault && i < PIECES; i++)
		MPI_File_write(file, data, PIECE, MPI_BYTE, MPI_STATUS_IGNORE);
	if (!is_fault)
		MPI_File_write_all(file, data, PIECES * PIECE, MPI_BYTE, MPI_STATUS_IGNORE);
	MPI_File_close(&file);
}

SCENE strided(void)
{
	MPI_File file = open_shared();
	MPI_Datatype own_part;

	MPI_Type_vector(PIECES, PIECE, ranks * PIECE, MPI_BYTE, &own_part);
	MPI_Type_commit(&own_part);
	for (MPI_Offset i = 0; is_fault && i < PIECES; i++)
		MPI_File_write_at(file, (i * ranks + rank) * PIECE, data, PIECE, MPI_BYTE,
				  MPI_STATUS_IGNORE);
	MPI_File_set_view(file, (MPI_Offset)rank * PIECE, MPI_BYTE, own_part, "native",
			  MPI_INFO_NULL);
	if (!is_fault)
		MPI_File_write_all(file, data, PIECES * PIECE, MPI_BYTE, MPI_STATUS_IGNORE);
	MPI_Type_free(&own_part);
	MPI_File_close(&file);
}

SCENE funnel(void)
{
	int fd = open(own_name(0), O_WRONLY | O_CREAT, 0644);

	for (int step = 0; step < 16; step++) {
		for (int part = 0; part < (!is_fault ? 1 : rank ? 0 : ranks); part++)
			CHECK(write(fd, data, (size_t)2 * MIB) > 0);
		MPI_Barrier(MPI_COMM_WORLD);
	}
	close(fd);
}

static inline __attribute__((always_inline)) void write_steps(int steps, int reopens, int renames,
							      int flushes)
{
	int fd = -1;

	for (int step = 0; step < steps; step++) {
		if (fd < 0)
			fd = open(own_name(renames ? step : 0), O_WRONLY | O_CREAT | O_APPEND,
				  0644);
		CHECK(write(fd, data, 1024) == 1024);
		if (flushes)
			fsync(fd);
		if (reopens)
			fd = close(fd) - 1;
	}
	if (fd >= 0)
		CHECK(!fsync(fd) && !close(fd));
}

SCENE per_step(void)
{
	write_steps(2000, is_fault, is_fault, 0);
}

SCENE reopen(void)
{
	write_steps(10000, is_fault, 0, 0);
}

SCENE flush(void)
{
	write_steps(300, 0, 0, is_fault);
}

/* The twin reads as much, but what it reads is new each time. */
SCENE reread(void)
{
	int fd = open(own_name(0), O_RDWR | O_CREAT, 0644);

	for (int step = 0; step < 20; step++) {
		if (!step || !is_fault)
			CHECK(pwrite(fd, data, sizeof data, 0) == sizeof data);
		lseek(fd, 0, SEEK_SET);
		for (int i = 0; i < 8; i++)
			CHECK(read(fd, data, MIB) == MIB);
	}
	close(fd);
}

SCENE storm(void)
{
	struct stat status;

	for (int i = 0; i < (is_fault ? 10000 : 20); i++)
		CHECK(stat(own_name(i % 100), &status) < 0);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} scenes[] = {
		{ "small", small },       { "strided", strided }, { "funnel", funnel },
		{ "per_step", per_step }, { "reopen", reopen },   { "flush", flush },
		{ "reread", reread },     { "storm", storm },
	};

	CHECK(argc == 3);
	is_fault = !strcmp(argv[2], "fault");
	memset(data, 1, sizeof data);
	mkdir("out", 0755);
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
		if (!strcmp(argv[1], scenes[i].name))
			scenes[i].run();
	return MPI_Finalize();
}
