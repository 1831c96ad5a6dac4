/* A serial stand-in for MPI, as numerical libraries bring along. With -DUSER, a program or a plugin
 * that calls it. */
#include <stdio.h>

int MPI_Init(int *argc, char ***argv);
int MPI_Comm_size(const char *comm, int *size);
double MPI_Wtime(void);

#ifdef USER

int main(void)
{
	int size = 0, error = MPI_Init(NULL, NULL);

	MPI_Comm_size("world", &size);
	printf("%d %d %.1f\n", error, size, MPI_Wtime());
	return 0;
}

#else

int MPI_Init(int *argc, char ***argv)
{
	return 0;
}

int MPI_Comm_size(const char *comm, int *size)
{
	*size = comm[0] == 'w';
	return 0;
}

double MPI_Wtime(void)
{
	return 2.5;
}

#endif
