/* Rank 0 receives short messages into a large buffer from any source with any
 * tag, ignoring the status. Transfers with MPI_PROC_NULL are not messages.
 * build:
 * ranks: 3
 * status: 0
 * calls: MPI_Send 23
 * calls: MPI_Recv 13
 * calls: MPI_Irecv 10
 * calls: MPI_Wait 10
 * messages: 20 120
 */
#include <err.h>
#include <mpi.h>
#include <stdio.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

int main(int argc, char **argv)
{
	int rank, buffer[100] = { 0 }, sum = 0;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Send(buffer, 100, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
	MPI_Recv(buffer, 100, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	if (rank > 0) {
		buffer[0] = rank;
		for (int tag = 0; tag < 10; tag++)
			MPI_Send(buffer, rank, MPI_INT, 0, tag, MPI_COMM_WORLD);
	} else {
		for (int i = 0; i < 10; i++) {
			MPI_Request request;
			MPI_Recv(buffer, 100, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD,
				 MPI_STATUS_IGNORE);
			sum += buffer[0];
			MPI_Irecv(buffer, 100, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD,
				  &request);
			MPI_Wait(&request, MPI_STATUS_IGNORE);
			sum += buffer[0];
		}
		CHECK(sum == 30);
		printf("sum %d\n", sum);
	}
	return MPI_Finalize();
}
