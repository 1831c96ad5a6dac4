#include "wrappers/gpu/opencl_queues.h"

#include <errno.h>
#include <stdlib.h>

enum {
	/* A queue is also read after so many commands, for a program that seldom waits. */
	READ_EVERY = 64,
	LONGEST_DEVICE_NAME = 256,
};

struct opencl_command {
	void *event;
	struct gpu_work work;
	struct opencl_command *next;
};

static struct map queues, contexts, devices;
static uint32_t queue_count, context_count, device_count;

/* These, and the queues' lists, are under `is_locked`. It is never held across a call of the
 * driver, whose callbacks may come here with its own locks held. */
static struct opencl_queue *listed; /* Those with unread commands. */
static struct opencl_command *spare;
static bool is_locked, is_reading;

static void lock(void)
{
	while (__atomic_test_and_set(&is_locked, __ATOMIC_ACQUIRE))
		SYS(sched_yield);
}

static void unlock(void)
{
	__atomic_clear(&is_locked, __ATOMIC_RELEASE);
}

/* A driver's objects do not survive a fork. */
static void forget_opencl_queues(void)
{
	map_forget(&queues, NULL);
	listed = NULL;
	spare = NULL;
	is_locked = is_reading = false;
}
SHIM_HOOK(HOOK_PROCESS_START, forget_opencl_queues);

/* ---- Reading the times */

static bool read_time(const struct opencl_library *library, void *event, uint32_t which,
		      uint64_t *time)
{
	return !library->clGetEventProfilingInfo(event, which, sizeof *time, time, NULL);
}

/* Returns false if it is not over. One that has failed is over, and has no times. */
static bool read_command(const struct opencl_library *library, struct opencl_command *command)
{
	struct gpu_work *work = &command->work;
	int32_t status = CL_INVALID_VALUE;

	library->clGetEventInfo(command->event, CL_EVENT_STATUS, sizeof status, &status, NULL);
	if (status > CL_COMPLETE)
		return false;
	if (status != CL_COMPLETE ||
	    !read_time(library, command->event, CL_PROFILING_QUEUED, &work->mark) ||
	    !read_time(library, command->event, CL_PROFILING_START, &work->begin) ||
	    !read_time(library, command->event, CL_PROFILING_END, &work->end))
		work->begin = work->end = 0;
	gpu_put_work(work, clock_ticks());
	library->clReleaseEvent(command->event);
	return true;
}

/* Only the one thread that `is_reading` takes commands off a queue. */
static void read_queue(struct opencl_queue *queue)
{
	struct opencl_command *command = __atomic_load_n(&queue->first, __ATOMIC_ACQUIRE);

	while (command && read_command(queue->library, command)) {
		lock();
		queue->first = command->next;
		queue->unread--;
		command->next = spare;
		spare = command;
		command = queue->first;
		unlock();
	}
}

static void list(struct opencl_queue *queue)
{
	queue->next_listed = listed;
	queue->is_listed = true;
	listed = queue;
}

static void read_listed(bool may_be_unloaded)
{
	if (!__atomic_load_n(&listed, __ATOMIC_RELAXED) ||
	    __atomic_test_and_set(&is_reading, __ATOMIC_ACQUIRE))
		return;

	int saved_errno = errno;
	lock();
	struct opencl_queue *next = listed;
	listed = NULL;
	unlock();
	for (struct opencl_queue *queue; (queue = next);) {
		if (!may_be_unloaded || opencl_library_is_loaded(queue->library))
			read_queue(queue);
		lock();
		next = queue->next_listed;
		queue->is_listed = false;
		queue->read_at = queue->unread + READ_EVERY;
		if (queue->first)
			list(queue);
		unlock();
	}
	__atomic_clear(&is_reading, __ATOMIC_RELEASE);
	errno = saved_errno;
}

void opencl_read_finished(void)
{
	static unsigned unloads_when_empty;

	read_listed(unloads_when_empty != real_unloads);
	if (!__atomic_load_n(&listed, __ATOMIC_RELAXED))
		unloads_when_empty = real_unloads;
}

/* It is registered after the driver's own handlers, so it runs before them. */
static void read_at_exit(void)
{
	struct mute earlier = span_mute(MUTED_IN_DRIVER);

	read_listed(true);
	span_unmute(earlier);
}

/* ---- Queues */

/* Under the process's lock. They count from 0, in the order of their first use. */
static uint32_t number_of(struct map *numbers, uint32_t *count, void *handle)
{
	if (!map_get(numbers, (uintptr_t)handle))
		map_set(numbers, (uintptr_t)handle, ++*count);
	return (uint32_t)map_get(numbers, (uintptr_t)handle) - 1;
}

struct opencl_queue *opencl_queue_add(const struct opencl_library *library, void *handle,
				      void *context, void *device)
{
	char name[LONGEST_DEVICE_NAME] = "";
	struct opencl_queue *queue = arena_take(sizeof *queue);

	if (!queue)
		return NULL;
	library->clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
	process_lock();
	struct gpu_queue_definition definition = {
		.api = GPU_OPENCL,
		.context = number_of(&contexts, &context_count, context),
		.device = number_of(&devices, &device_count, device),
		.number = queue_count++,
	};
	*queue = (struct opencl_queue){ gpu_define_queue(definition, name), .library = library,
					.read_at = READ_EVERY };
	map_set(&queues, (uintptr_t)handle, (uintptr_t)queue);
	process_unlock();
	if (!definition.number)
		atexit(read_at_exit);
	return queue;
}

void opencl_queue_forget(void *handle)
{
	if (!opencl_queue_find(handle))
		return;
	process_lock();
	map_set(&queues, (uintptr_t)handle, 0);
	process_unlock();
}

struct opencl_queue *opencl_queue_find(void *handle)
{
	return handle ? (struct opencl_queue *)map_get(&queues, (uintptr_t)handle) : NULL;
}

void opencl_queue_push(struct opencl_queue *queue, void *event, const struct gpu_work *work)
{
	lock();
	struct opencl_command *command = spare;
	if (likely(command)) {
		spare = command->next;
	} else {
		unlock();
		if (!(command = arena_take(sizeof *command))) {
			queue->library->clReleaseEvent(event);
			return;
		}
		lock();
	}
	*command = (struct opencl_command){ event, *work };
	__atomic_store_n(queue->first ? &queue->last->next : &queue->first, command,
			 __ATOMIC_RELEASE);
	queue->last = command;
	if (!queue->is_listed)
		list(queue);

	bool is_due = ++queue->unread >= queue->read_at;
	unlock();
	if (is_due)
		opencl_read_finished();
}

bool opencl_queue_holds(struct opencl_queue *queue, void *event)
{
	lock();
	const struct opencl_command *command = queue->first;
	while (command && command->event != event)
		command = command->next;
	unlock();
	return command;
}
