/* OpenCL's command queues, each with the commands whose times have not been read yet. They are read
 * when the program synchronises, so no callback and no thread of ours disturbs the driver. */
#pragma once

#include "wrappers/gpu/opencl_library.h"

enum {
	OPENCL_MOST_PROPERTIES = 32
};

/* Never freed. */
struct opencl_queue {
	uint32_t id;
	bool hides_profiling; /* The program did not ask for it. */
	uint32_t property_count;
	uint64_t
		properties[OPENCL_MOST_PROPERTIES]; /* As the program gave them, if it is hidden. */

	/* Private: */
	const struct opencl_library *library;
	struct opencl_command *first, *last;
	uint32_t unread, read_at;
	bool is_listed;
	struct opencl_queue *next_listed;
};

/* For a queue that has just been made. It takes the place of any that had the same handle. */
struct opencl_queue *opencl_queue_add(const struct opencl_library *library, void *handle,
				      void *context, void *device);
void opencl_queue_forget(void *handle);

/* NULL if its work is not recorded. */
struct opencl_queue *opencl_queue_find(void *handle);

/* Takes over a reference to `event`. `work` lacks the device's times. */
void opencl_queue_push(struct opencl_queue *queue, void *event, const struct gpu_work *work);

/* Records the commands that are complete, in all queues. */
void opencl_read_finished(void);

/* Whether we still hold a reference to that event. */
bool opencl_queue_holds(struct opencl_queue *queue, void *event);
