/* With LIBRARY, a library whose constructor is slow; else a program that uses it. */
#include <unistd.h>

int library_status(void);

#ifdef LIBRARY

__attribute__((constructor)) static void calibrate(void)
{
	usleep(300000);
}

int library_status(void)
{
	return 0;
}

#else

#include <mpi.h>

int main(int argc, char **argv)
{
	MPI_Init(&argc, &argv);
	usleep(1000);
	MPI_Finalize();
	return library_status();
}

#endif
