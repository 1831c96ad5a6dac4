#include "wrappers/gpu/opencl_profiling.h"

#include <errno.h>

static struct opencl_queue *add(const struct opencl_library *library, void *handle, void *context,
				void *device, bool hides_profiling)
{
	int saved_errno = errno;
	struct opencl_queue *queue =
		handle ? opencl_queue_add(library, handle, context, device) : NULL;

	if (queue)
		queue->hides_profiling = hides_profiling;
	errno = saved_errno;
	return queue;
}

/* Where ours was refused, the program gets whatever its own request gives. */
static void *make_as_asked(opencl_queue_maker *real, void *context, void *device,
			   uintptr_t properties, int32_t *error)
{
	void *handle = real(context, device, properties, error);

	opencl_queue_forget(handle);
	if (handle)
		definition_note("an OpenCL queue could not be profiled, so its work is missing");
	return handle;
}

void *opencl_make_queue(const struct opencl_library *library, opencl_queue_maker *real,
			void *context, void *device, uintptr_t properties, int32_t *error)
{
	void *handle = real(context, device, properties | CL_QUEUE_PROFILING, error);

	add(library, handle, context, device, !(properties & CL_QUEUE_PROFILING));
	return handle ?: make_as_asked(real, context, device, properties, error);
}

void *opencl_make_queue_from_list(const struct opencl_library *library, opencl_queue_maker *real,
				  void *context, void *device, uintptr_t properties, int32_t *error)
{
	const uint64_t *asked = (const uint64_t *)properties;
	uint64_t ours[OPENCL_MOST_PROPERTIES + 2] = { 0 }, *bits = NULL;
	uint32_t count = 0;

	for (; asked && asked[count]; count += 2) {
		if (count + 2 >= OPENCL_MOST_PROPERTIES)
			return make_as_asked(real, context, device, properties, error);
		memcpy(&ours[count], &asked[count], 2 * sizeof *ours);
		if (asked[count] == CL_QUEUE_PROPERTIES)
			bits = &ours[count + 1];
	}
	if (!bits) {
		ours[count] = CL_QUEUE_PROPERTIES;
		bits = &ours[count + 1];
	}

	bool is_hidden = !(*bits & CL_QUEUE_PROFILING);
	if (*bits & CL_QUEUE_ON_DEVICE)
		return make_as_asked(real, context, device, properties, error);
	*bits |= CL_QUEUE_PROFILING;

	void *handle = real(context, device, is_hidden ? (uintptr_t)ours : properties, error);
	struct opencl_queue *queue = add(library, handle, context, device, is_hidden);
	if (queue && asked) {
		queue->property_count = count + 1;
		memcpy(queue->properties, asked, queue->property_count * sizeof *asked);
	}
	return handle ?: make_as_asked(real, context, device, properties, error);
}

static int32_t ask(opencl_query *real, struct opencl_question question)
{
	return real(question.object, question.what, question.room, question.value, question.size);
}

static int32_t give_properties(const struct opencl_queue *queue, struct opencl_question question)
{
	size_t size = queue->property_count * sizeof *queue->properties;

	if (question.value && question.room < size)
		return CL_INVALID_VALUE;
	if (question.value)
		memcpy(question.value, queue->properties, size);
	if (question.size)
		*question.size = size;
	return 0;
}

int32_t opencl_ask_queue(opencl_query *real, struct opencl_question question)
{
	const struct opencl_queue *queue = opencl_queue_find(question.object);

	/* Some drivers count an event as a user of its queue. */
	if (question.what == CL_QUEUE_REFERENCE_COUNT)
		opencl_read_finished();
	if (!queue || !queue->hides_profiling)
		return ask(real, question);
	if (question.what == CL_QUEUE_PROPERTIES_ARRAY)
		return real(question.object, question.what, 0, NULL, &(size_t){ 0 })
			       ?: give_properties(queue, question);

	int32_t result = ask(real, question);
	if (!result && question.what == CL_QUEUE_PROPERTIES && question.value)
		*(uint64_t *)question.value &= ~(uint64_t)CL_QUEUE_PROFILING;
	return result;
}

static struct opencl_queue *queue_of(const struct opencl_library *library, void *event)
{
	void *handle = NULL;

	library->clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof handle, &handle, NULL);
	return opencl_queue_find(handle);
}

int32_t opencl_ask_event(const struct opencl_library *library, struct opencl_question question)
{
	int32_t result = ask(library->clGetEventInfo, question);

	if (!result && question.what == CL_EVENT_REFERENCE_COUNT && question.value) {
		struct opencl_queue *queue = queue_of(library, question.object);

		*(uint32_t *)question.value -= queue && opencl_queue_holds(queue, question.object);
	}
	return result;
}

int32_t opencl_ask_times(const struct opencl_library *library, struct opencl_question question)
{
	const struct opencl_queue *queue = queue_of(library, question.object);

	return queue && queue->hides_profiling ? CL_PROFILING_INFO_NOT_AVAILABLE
					       : ask(library->clGetEventProfilingInfo, question);
}
