/* What the recording of OpenCL and of CUDA share. */
#pragma once

#include "shim/format/gpu.h"
#include "shim/shim.h"

#define INTERFACES_OF_GPUS (INTERFACE_OPENCL | INTERFACE_CUDA)
/* A driver's own locks, polls and files are no part of the program. */
#define MUTED_IN_DRIVER \
	(INTERFACES_OF_GPUS | INTERFACE_PTHREAD | INTERFACE_WAIT | INTERFACE_IO | INTERFACE_STDIO)

/* Set once CUDA's driver has called in, or the program has turned to CUPTI itself. */
extern bool gpu_has_met_cuda;

/* That driver starts its first threads before CUPTI tells of any call. */
bool gpu_is_in_cuda_driver(const void *code);

/* Defines a queue, and returns its id; or 0. */
uint32_t gpu_define_queue(struct gpu_queue_definition queue, const char *device_name);

/* Records it in the calling thread, also in a pause: it was launched before that. */
void gpu_put_work(const struct gpu_work *work, uint64_t now);
