/* planted FAULT [fixed]: an OpenCL program with one fault. It prints how long its loop took. */
#include "device.h"

#include <stdbool.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

enum {
	STEPS = 20,
	ROUNDS = 12000000, /* About 15 ms. */
};

static bool is_fixed;

__attribute__((noinline)) static void prepare_boundary(void)
{
	volatile double x = 0;

	for (double end = now() + 0.045; now() < end;)
		for (int i = 0; i < 10000; i++)
			x += i;
}

static void await(cl_event event, bool polls)
{
	while (polls && !has_ended(event))
		continue;
	clWaitForEvents(1, &event);
	clReleaseEvent(event);
}

static void host(bool polls)
{
	for (int step = 0; step < STEPS; step++) {
		cl_event event;

		if (!is_fixed)
			prepare_boundary();
		launch(stencil, ROUNDS, &event);
		clFlush(queue);
		await(event, polls);
	}
}

static void tiny(bool waits)
{
	int count = waits ? 10000 : is_fixed ? 30 : 100000;

	for (int i = 0; i < count; i++) {
		launch(stencil, 3000000 / count, NULL);
		if (waits && !is_fixed)
			clFinish(queue);
	}
}

static void copies(void)
{
	char *bytes = memset(malloc(BUFFER_BYTES), 0, BUFFER_BYTES);

	for (int step = 0; step < 2 * STEPS; step++) {
		if (!is_fixed || !step)
			clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, BUFFER_BYTES, bytes, 0,
					     NULL, NULL);
		launch(stencil, ROUNDS / 2, NULL);
	}
	clFinish(queue);
	free(bytes);
}

#ifdef WITH_MPI
static void ranks(bool has_slow_host)
{
	int rank;

	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Barrier(MPI_COMM_WORLD);
	for (int step = 0; step < STEPS; step++) {
		if (has_slow_host && !is_fixed)
			prepare_boundary();
		launch(stencil, rank == 1 && !has_slow_host && !is_fixed ? 4 * ROUNDS : ROUNDS / 2,
		       NULL);
		launch(reduce, ROUNDS / 8, NULL);
		clFinish(queue);
		MPI_Barrier(MPI_COMM_WORLD);
	}
}
#endif

int main(int argc, char **argv)
{
	is_fixed = argc > 2;
#ifdef WITH_MPI
	MPI_Init(&argc, &argv);
#endif
	open_device(0);

	double start = now();
#ifdef WITH_MPI
	ranks(strcmp(argv[1], "host") == 0);
#else
	if (strcmp(argv[1], "host") == 0 || strcmp(argv[1], "poll") == 0)
		host(*argv[1] == 'p');
	else if (strcmp(argv[1], "copies") == 0)
		copies();
	else
		tiny(strcmp(argv[1], "eager") == 0);
#endif
	clFinish(queue);
	printf("%.4f\n", now() - start);
#ifdef WITH_MPI
	MPI_Finalize();
#endif
	return 0;
}
