/* An OpenCL device with one queue, one buffer and two kernels, which count up to their argument. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MUST(condition)                                                        \
	do {                                                                   \
		if (!(condition)) {                                            \
			fprintf(stderr, "%d: not %s\n", __LINE__, #condition); \
			exit(1);                                               \
		}                                                              \
	} while (0)

enum {
	BUFFER_BYTES = 32 << 20
};

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_mem buffer;
static cl_kernel stencil, reduce;

static inline double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static inline void open_device(cl_command_queue_properties properties)
{
	const char *source =
		"#define KERNEL(name) kernel void name(global float *out, int rounds) {"
		"float x = out[0]; for (int i = 0; i < rounds; i++) x = x * 0.5f + 1;"
		"out[1] = x; }\n KERNEL(stencil) KERNEL(reduce)";
	cl_platform_id platform;

	MUST(!clGetPlatformIDs(1, &platform, NULL));
	MUST(!clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
	MUST((context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL)));
	MUST((queue = clCreateCommandQueue(context, device, properties, NULL)));
	MUST((buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, BUFFER_BYTES, NULL, NULL)));

	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	MUST(!clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	MUST((stencil = clCreateKernel(program, "stencil", NULL)));
	MUST((reduce = clCreateKernel(program, "reduce", NULL)));
}

static inline void launch(cl_kernel kernel, int rounds, cl_event *event)
{
	size_t one = 1;

	clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
	clSetKernelArg(kernel, 1, sizeof rounds, &rounds);
	MUST(!clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, event));
}

static inline int has_ended(cl_event event)
{
	cl_int status = CL_QUEUED;

	clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
	return status <= CL_COMPLETE;
}

static inline double seconds_of(cl_event event)
{
	cl_ulong begin, end;

	MUST(!clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof begin, &begin,
				      NULL));
	MUST(!clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
	return 1e-9 * (double)(end - begin);
}
