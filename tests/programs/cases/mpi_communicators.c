/* Sends on split and duplicated communicators whose ranks are reversed and whose
 * handles get reused. One is freed, with its datatype, before the receive completes.
 * build:
 * ranks: 3
 * status: 0
 * calls: MPI_Comm_split 9
 * calls: MPI_Comm_dup 6
 * calls: MPI_Send 3
 * calls: MPI_Irecv 3
 * messages: 3 24
 */
#include <err.h>
#include <mpi.h>
#include <stdio.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static void talk(MPI_Comm comm, int world, int expected_sender)
{
	int rank, data[2] = { world, world };
	MPI_Request request = MPI_REQUEST_NULL;
	MPI_Datatype pair;
	MPI_Type_contiguous(2, MPI_INT, &pair);
	MPI_Type_commit(&pair);
	MPI_Comm_rank(comm, &rank);
	if (rank == 0)
		MPI_Send(data, 1, pair, 1, 0, comm);
	else
		MPI_Irecv(data, 1, pair, 0, 0, comm, &request);
	MPI_Type_free(&pair);
	MPI_Comm_free(&comm);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	CHECK(data[1] == expected_sender);
}

int main(int argc, char **argv)
{
	int world;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &world);
	for (int left_out = 0; left_out < 3; left_out++) {
		MPI_Comm part, copy;
		MPI_Comm_split(MPI_COMM_WORLD, world == left_out ? MPI_UNDEFINED : 0, -world,
			       &part);
		CHECK((part == MPI_COMM_NULL) == (world == left_out));
		if (part == MPI_COMM_NULL)
			continue;
		MPI_Comm_dup(part, &copy);
		talk(copy, world, left_out == 2 ? 1 : 2);
		MPI_Comm_free(&part);
	}
	if (world == 0)
		puts("3 pairs talked");
	return MPI_Finalize();
}
