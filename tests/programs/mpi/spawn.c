/* One rank spawns two, and then one more. It sends each child as many ints as its world has ranks,
 * and sums over a communicator merged with them. */
#include "check.h"

static void work(MPI_Comm inter, int is_child)
{
	int data[2] = { 0 }, children = 0;
	MPI_Comm merged;

	if (is_child)
		MPI_Recv(data, 2, MPI_INT, 0, 0, inter, MPI_STATUS_IGNORE);
	else
		MPI_Comm_remote_size(inter, &children);
	for (int child = 0; child < children; child++)
		MPI_Send(data, children, MPI_INT, child, 0, inter);
	MPI_Intercomm_merge(inter, is_child, &merged);
	MPI_Allreduce(MPI_IN_PLACE, data, 1, MPI_INT, MPI_SUM, merged);
	MPI_Comm_free(&merged);
	MPI_Comm_disconnect(&inter);
}

int main(int argc, char **argv)
{
	MPI_Comm inter;

	start();
	MPI_Comm_get_parent(&inter);
	if (inter != MPI_COMM_NULL) {
		work(inter, 1);
		return MPI_Finalize();
	}
	for (int children = 2; children > 0; children--) {
		MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, children, MPI_INFO_NULL, 0, WORLD, &inter,
			       MPI_ERRCODES_IGNORE);
		work(inter, 0);
	}
	return MPI_Finalize();
}
