/* The program's OpenCL library. No header of it is needed: these have not changed since 1.1. */
#pragma once

#include "wrappers/gpu/devices.h"

enum opencl_constant {
	CL_COMPLETE = 0,
	CL_QUEUE_OUT_OF_ORDER = 1 << 0,
	CL_QUEUE_PROFILING = 1 << 1,
	CL_QUEUE_ON_DEVICE = 1 << 2,
	CL_PROFILING_INFO_NOT_AVAILABLE = -7,
	CL_INVALID_VALUE = -30,
	CL_DEVICE_NAME = 0x102b,
	CL_QUEUE_REFERENCE_COUNT = 0x1092,
	CL_QUEUE_PROPERTIES = 0x1093,
	CL_QUEUE_PROPERTIES_ARRAY = 0x1098,
	CL_KERNEL_FUNCTION_NAME = 0x1190,
	CL_EVENT_COMMAND_QUEUE = 0x11d0,
	CL_EVENT_REFERENCE_COUNT = 0x11d2,
	CL_EVENT_STATUS = 0x11d3,
	CL_PROFILING_QUEUED = 0x1280,
	CL_PROFILING_START = 0x1282,
	CL_PROFILING_END = 0x1283,
};

typedef int32_t opencl_query(void *object, uint32_t what, size_t room, void *value, size_t *size);
typedef int32_t opencl_action(void *object);

#define OPENCL_FUNCTIONS(FUNCTION)                      \
	FUNCTION(opencl_query, clGetDeviceInfo)         \
	FUNCTION(opencl_query, clGetKernelInfo)         \
	FUNCTION(opencl_query, clGetEventInfo)          \
	FUNCTION(opencl_query, clGetEventProfilingInfo) \
	FUNCTION(opencl_action, clRetainEvent)          \
	FUNCTION(opencl_action, clReleaseEvent)

struct opencl_library {
#define FUNCTION(type, name) type *name;
	OPENCL_FUNCTIONS(FUNCTION)
#undef FUNCTION
};

/* The library that defines `function`, or NULL if it lacks any of those. Never freed. */
const struct opencl_library *opencl_library_of(const void *function);

bool opencl_library_is_loaded(const struct opencl_library *library);
