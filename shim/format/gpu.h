/* The records of OpenCL, CUDA and NVTX. A device's work is known only once it is over, so its
 * record stands in whichever thread learnt of it, at that later time. */
#pragma once

#include "shim/format/record.h"

enum gpu_api {
	GPU_OPENCL,
	GPU_CUDA,
	GPU_APIS
};

enum gpu_definition_kind {
	DEFINE_GPU_API = KIND_LONG | KINDS_GPU, /* uint32_t enum gpu_api, before its first queue. */
	DEFINE_GPU_QUEUE,
	DEFINE_GPU_NAME,
	DEFINE_GPU_THREAD,  /* uint32_t stream of a thread that a driver started. */
	DEFINE_GPU_DRAINED, /* uint32_t enum gpu_api: it has delivered all that it had. */
};

/* An OpenCL command queue or a CUDA stream. The device's name follows it. */
struct gpu_queue_definition {
	uint32_t id; /* From 1. */
	uint32_t api;
	uint32_t context, device, number; /* As the user should see them. */
};

struct gpu_name_definition {
	uint32_t id;  /* From 1. */
	char texts[]; /* The name and then its NVTX domain, each with its 0. */
};

enum gpu_event_kind {
	EVENT_GPU_LAUNCH =
		KINDS_GPU, /* In a call. Argument: the `launch` of the work it asks for. */

	EVENT_GPU_WORK = KIND_LONG | KINDS_GPU, /* struct gpu_work */
	EVENT_GPU_RANGE_START,                  /* struct gpu_range */
	EVENT_GPU_RANGE_END,                    /* The same, without a name, in any thread. */
};

enum gpu_work_kind {
	GPU_KERNEL,
	GPU_COPY_TO_DEVICE,
	GPU_COPY_TO_HOST,
	GPU_COPY_ON_DEVICE,
	GPU_WORK_KINDS
};

struct gpu_work {
	uint64_t begin, end; /* In nanoseconds of the device's clock. */
	/* That clock showed `mark` at some moment between these two, which are in ticks. */
	uint64_t mark, earliest, latest;
	uint64_t name_or_bytes; /* Of a kernel, and of a copy. */
	uint32_t launch;
	uint32_t queue : 24, kind : 8;
};

struct gpu_range {
	uint64_t id;
	uint32_t name, reserved;
};
