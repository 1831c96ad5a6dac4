/* commands timed|asks|unordered|killed|cost: uses OpenCL, and prints what it sees. */
#include "device.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static void timed(void)
{
	static char bytes[3000];
	double seconds = 0;

	open_device(CL_QUEUE_PROFILING_ENABLE);
	clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 3000, bytes, 0, NULL, NULL);
	for (int i = 0; i < 10; i++) {
		cl_event event;

		launch(stencil, 1000000, &event);
		clWaitForEvents(1, &event);
		seconds += seconds_of(event);
		clReleaseEvent(event);
	}
	for (int i = 0; i < 5000; i++)
		launch(reduce, 1, NULL);
	clEnqueueCopyBuffer(queue, buffer, buffer, 0, 4096, 200, 0, NULL, NULL);
	clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 1000, bytes, 0, NULL, NULL);
	if (!fork())
		_exit(0);
	wait(NULL);
	printf("%.9f\n", seconds);
}

static void describe_queue(cl_command_queue asked)
{
	cl_queue_properties list[8] = { 0 };
	cl_command_queue_properties bits = 0;
	size_t size = 0;

	printf("%d ", clGetCommandQueueInfo(asked, CL_QUEUE_PROPERTIES, sizeof bits, &bits, NULL));
	printf("%d ",
	       clGetCommandQueueInfo(asked, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &size));
	printf("%lx %zu %lx %lx\n", bits, size, list[0], list[1]);
}

static void asks(void)
{
	cl_queue_properties unordered[] = { CL_QUEUE_PROPERTIES,
					    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0 };
	cl_queue_properties wrong[] = { 0x4242, 1, 0 };
	cl_event gate, event, untouched = (cl_event)&gate;
	cl_int error = 0;
	cl_uint references;
	cl_ulong time;
	size_t one = 1;

	open_device(0);
	describe_queue(queue);
	describe_queue(clCreateCommandQueueWithProperties(context, device, NULL, NULL));
	describe_queue(clCreateCommandQueueWithProperties(context, device, unordered, NULL));
	printf("%d ", !clCreateCommandQueueWithProperties(context, device, wrong, &error));
	printf("%d\n", error);
	printf("%d ",
	       clEnqueueNDRangeKernel(queue, reduce, 1, NULL, &one, &one, 0, NULL, &untouched));
	printf("%d\n", untouched == (cl_event)&gate);

	gate = clCreateUserEvent(context, NULL);
	clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL);
	launch(stencil, 1, &event);
	clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof references, &references, NULL);
	clSetUserEventStatus(gate, CL_COMPLETE);
	clFinish(queue);
	printf("%u %d\n", references,
	       clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL));
}

static void CL_CALLBACK nap(void *unused)
{
	usleep(100000);
}

static void unordered(void)
{
	open_device(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	for (int i = 0; i < 2; i++)
		MUST(!clEnqueueNativeKernel(queue, nap, &i, sizeof i, 0, NULL, NULL, 0, NULL,
					    NULL));
	clFinish(queue);
}

static void killed(void)
{
	open_device(0);
	for (int i = 0; i < 5; i++) {
		launch(stencil, i < 3 ? 1 : 1 << 30, NULL);
		if (i < 3)
			clFinish(queue);
	}
	raise(SIGKILL);
}

/* Nanoseconds for each launch. The device is held back, so that only the host's side counts. */
static void cost(void)
{
	enum {
		BATCH = 50,
		BATCHES = 2000
	};
	double seconds = 0;

	open_device(0);
	for (int batch = -1; batch < BATCHES; batch++) {
		cl_event gate = clCreateUserEvent(context, NULL), last;

		clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL);

		double start = now();
		for (int i = 1; i <= BATCH; i++)
			launch(stencil, 1, i == BATCH ? &last : NULL);
		double launched = now();
		clSetUserEventStatus(gate, CL_COMPLETE);
		do
			usleep(500);
		while (!has_ended(last));
		double ended = now();
		clFinish(queue);
		seconds += batch < 0 ? 0 : launched - start + now() - ended;
		clReleaseEvent(gate);
		clReleaseEvent(last);
	}
	printf("%.0f\n", 1e9 * seconds / BATCH / BATCHES);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} modes[] = { { "timed", timed },
		      { "asks", asks },
		      { "unordered", unordered },
		      { "killed", killed },
		      { "cost", cost } };

	for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
		if (strcmp(argv[1], modes[i].name) == 0)
			modes[i].run();
	return 0;
}
