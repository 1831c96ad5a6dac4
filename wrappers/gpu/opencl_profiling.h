/* Turns profiling on in each OpenCL queue, and answers the program's questions as if it were off.
 */
#pragma once

#include "wrappers/gpu/opencl_queues.h"

typedef void *opencl_queue_maker(void *context, void *device, uintptr_t properties, int32_t *error);

/* These make the real call. `properties` is a set of bits for the first, and a list for the second.
 */
void *opencl_make_queue(const struct opencl_library *library, opencl_queue_maker *real,
			void *context, void *device, uintptr_t properties, int32_t *error);
void *opencl_make_queue_from_list(const struct opencl_library *library, opencl_queue_maker *real,
				  void *context, void *device, uintptr_t properties,
				  int32_t *error);

/* The arguments of any clGet...Info(). */
struct opencl_question {
	void *object;
	uint32_t what;
	size_t room;
	void *value;
	size_t *size;
};

int32_t opencl_ask_queue(opencl_query *real, struct opencl_question question);
int32_t opencl_ask_event(const struct opencl_library *library, struct opencl_question question);
int32_t opencl_ask_times(const struct opencl_library *library, struct opencl_question question);
