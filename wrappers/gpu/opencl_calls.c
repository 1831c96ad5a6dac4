/* The calls of OpenCL that start work, wait for it, or may take long. */
#include "wrappers/gpu/names.h"
#include "wrappers/gpu/opencl_profiling.h"

#include <errno.h>

/* Every argument is a number or a pointer, and so is every result. No call has more than these. */
#define ANY                                                                                     \
	long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, \
		long l, long m, long n
#define SAME a, b, c, d, e, f, g, h, i, j, k, l, m, n
#define QUESTION                                                        \
	(struct opencl_question)                                        \
	{                                                               \
		(void *)a, (uint32_t)b, (size_t)c, (void *)d, (void *)e \
	}

enum {
	LONGEST_KERNEL_NAME = 1024
};

struct opencl_call {
	struct span span;
	const struct opencl_library *library;
	long (*real)(ANY);

	/* Of a command whose work is recorded: */
	struct opencl_queue *queue;
	struct gpu_work work;
	void *own_event, **event;
};

/* `body` makes the real call, and gives its result. */
#define WRAP_IF(name, is_shown, body)                                                       \
	static long wrap_##name(ANY)                                                        \
	{                                                                                   \
		static const struct call shown = { #name, INTERFACE_OPENCL, ROLE_WRAPPER }; \
		struct opencl_call cl = { .library = this_redirect->state,                  \
					  .real = this_redirect->target };                  \
                                                                                            \
		if (is_shown)                                                               \
			span_enter(&cl.span, &shown, CALL_SITE);                            \
		struct mute earlier = span_mute(MUTED_IN_DRIVER);                           \
		long result = body;                                                         \
		span_unmute(earlier);                                                       \
		span_leave(&cl.span);                                                       \
		return result;                                                              \
	}                                                                                   \
	NAMED_WRAPPER(opencl_wrappers, name, wrap_##name);
#define WRAP(name, body) WRAP_IF(name, true, body)

static long returned(struct opencl_call *cl, long result)
{
	span_returned(&cl->span);
	return result;
}

/* Reading counts as part of the call, since it would otherwise pass for the program's own work. */
static long waited(struct opencl_call *cl, long result)
{
	opencl_read_finished();
	return returned(cl, result);
}

#define PLAIN(name) WRAP(name, returned(&cl, cl.real(SAME)))
#define WAITING(name) WRAP(name, waited(&cl, cl.real(SAME)))

/* ---- Setting up. A driver starts its threads in the first of these. */

PLAIN(clGetPlatformIDs)
PLAIN(clGetDeviceIDs)
PLAIN(clCreateContext)
PLAIN(clCreateContextFromType)
PLAIN(clCreateProgramWithSource)
PLAIN(clCreateProgramWithBinary)
PLAIN(clCreateProgramWithIL)
PLAIN(clBuildProgram)
PLAIN(clCompileProgram)
PLAIN(clLinkProgram)
PLAIN(clGetProgramInfo)
PLAIN(clCreateKernel)
PLAIN(clCreateBuffer)
PLAIN(clCreateImage)
PLAIN(clSVMAlloc)
PLAIN(clSVMFree)
PLAIN(clReleaseMemObject)
PLAIN(clReleaseProgram)
PLAIN(clFlush)
WRAP(clReleaseContext, (opencl_read_finished(), returned(&cl, cl.real(SAME))))
WRAP(clReleaseCommandQueue, (opencl_read_finished(), waited(&cl, cl.real(SAME))))

static long forget_queue(long handle)
{
	opencl_queue_forget((void *)handle);
	return handle;
}

/* One that is made in a pause may be used after it. */
#define QUEUE_MAKER(name, make)                                                               \
	WRAP(name, returned(&cl, process_mode() == PROCESS_TRACED &&                          \
						 (settings.interfaces & INTERFACE_OPENCL) &&  \
						 !(earlier.interfaces & INTERFACE_OPENCL)     \
					 ? (long)make(cl.library, (void *)cl.real, (void *)a, \
						      (void *)b, (uintptr_t)c, (void *)d)     \
					 : forget_queue(cl.real(SAME))))

QUEUE_MAKER(clCreateCommandQueue, opencl_make_queue)
QUEUE_MAKER(clCreateCommandQueueWithProperties, opencl_make_queue_from_list)

/* These are too short to show, but the locks that they take are the driver's too. */
#define QUIET(name) WRAP_IF(name, false, cl.real(SAME))

QUIET(clSetKernelArg)
QUIET(clSetKernelArgSVMPointer)
QUIET(clRetainEvent)
QUIET(clReleaseEvent)
QUIET(clRetainKernel)
QUIET(clReleaseKernel)
QUIET(clRetainMemObject)
QUIET(clRetainProgram)
QUIET(clRetainContext)
QUIET(clRetainCommandQueue)
QUIET(clRetainDevice)
QUIET(clReleaseDevice)
QUIET(clCreateSubBuffer)
QUIET(clCreateKernelsInProgram)
QUIET(clCreateUserEvent)
QUIET(clSetUserEventStatus)
QUIET(clSetEventCallback)
QUIET(clEnqueueBarrier)
QUIET(clEnqueueBarrierWithWaitList)
QUIET(clEnqueueMarker)
QUIET(clEnqueueMarkerWithWaitList)
QUIET(clGetDeviceInfo)
QUIET(clGetKernelWorkGroupInfo)
QUIET(clGetProgramBuildInfo)

/* ---- Waiting and asking */

WAITING(clFinish)
WAITING(clWaitForEvents)
WRAP_IF(clGetEventInfo, (uint32_t)b == CL_EVENT_STATUS,
	returned(&cl, opencl_ask_event(cl.library, QUESTION)))
WRAP_IF(clGetEventProfilingInfo, false, opencl_ask_times(cl.library, QUESTION))
WRAP_IF(clGetCommandQueueInfo, false, opencl_ask_queue((void *)cl.real, QUESTION))

/* ---- Commands */

/* Returns the place for the command's event: ours, where the program wants none. */
static long begin(struct opencl_call *cl, long queue, long event)
{
	static uint32_t last_launch;

	if (!span_recorded(&cl->span) || !(cl->queue = opencl_queue_find((void *)queue)))
		return event;
	cl->event = (void **)event ?: &cl->own_event;
	cl->work.earliest = cl->span.time;
	cl->work.launch = __atomic_add_fetch(&last_launch, 1, __ATOMIC_RELAXED);
	span_put_word(&cl->span, EVENT_GPU_LAUNCH, cl->work.launch);
	return (long)cl->event;
}

/* Whether there is a command to record. */
static bool is_queued(struct opencl_call *cl, bool succeeded)
{
	if (!cl->queue)
		return false;
	cl->work.latest = clock_ticks();
	/* Work without times shows that none is missing. */
	if (!succeeded)
		gpu_put_work(&cl->work, cl->work.latest);
	return succeeded;
}

static void push(struct opencl_call *cl, enum gpu_work_kind kind, uint64_t name_or_bytes)
{
	int saved_errno = errno;

	cl->work.kind = kind;
	cl->work.name_or_bytes = name_or_bytes;
	cl->work.queue = cl->queue->id;
	if (!cl->own_event)
		cl->library->clRetainEvent(*cl->event);
	opencl_queue_push(cl->queue, *cl->event, &cl->work);
	errno = saved_errno;
}

static uint32_t name_of(const struct opencl_call *cl, long kernel)
{
	char name[LONGEST_KERNEL_NAME];
	bool is_named = !cl->library->clGetKernelInfo((void *)kernel, CL_KERNEL_FUNCTION_NAME,
						      sizeof name, name, NULL);

	return gpu_name_id(gpu_name_find(is_named ? name : "(kernel)", NULL));
}

/* `event` is the argument for it. The other expressions are evaluated only after a success. */
#define COMMAND(name, event, succeeded, kind, name_or_bytes, blocks) \
	WRAP(name, ({                                                \
		     event = begin(&cl, a, event);                   \
		     long real_result = cl.real(SAME);               \
		     if (is_queued(&cl, succeeded)) {                \
			     push(&cl, kind, name_or_bytes);         \
			     if (blocks)                             \
				     opencl_read_finished();         \
		     }                                               \
		     returned(&cl, real_result);                     \
	     }))
#define SUCCEEDED (!(int32_t)real_result)
#define KERNEL(name, event, id) COMMAND(name, event, SUCCEEDED, GPU_KERNEL, id, false)
#define FIXED_NAME(text) gpu_name_id(gpu_name_find(text, NULL))
#define COPY(name, event, kind, bytes, blocks) \
	COMMAND(name, event, SUCCEEDED, GPU_COPY_##kind, bytes, (uint32_t)(blocks))
#define VOLUME(region) (((size_t *)(region))[0] * ((size_t *)(region))[1] * ((size_t *)(region))[2])

KERNEL(clEnqueueNDRangeKernel, i, name_of(&cl, b))
KERNEL(clEnqueueTask, e, name_of(&cl, b))
KERNEL(clEnqueueNativeKernel, j, FIXED_NAME("(native kernel)"))
KERNEL(clEnqueueFillBuffer, i, FIXED_NAME("(fill)"))
KERNEL(clEnqueueFillImage, h, FIXED_NAME("(fill)"))
KERNEL(clEnqueueSVMMemFill, h, FIXED_NAME("(fill)"))

COPY(clEnqueueReadBuffer, i, TO_HOST, e, c)
COPY(clEnqueueWriteBuffer, i, TO_DEVICE, e, c)
COPY(clEnqueueCopyBuffer, i, ON_DEVICE, f, false)
COPY(clEnqueueReadBufferRect, n, TO_HOST, VOLUME(f), c)
COPY(clEnqueueWriteBufferRect, n, TO_DEVICE, VOLUME(f), c)
COPY(clEnqueueCopyBufferRect, m, ON_DEVICE, VOLUME(f), false)
COPY(clEnqueueSVMMemcpy, h, ON_DEVICE, e, b)

/* How many bytes these move is the driver's choice, or depends on an image's format. */
COPY(clEnqueueReadImage, k, TO_HOST, 0, c)
COPY(clEnqueueWriteImage, k, TO_DEVICE, 0, c)
COPY(clEnqueueCopyImage, i, ON_DEVICE, 0, false)
COPY(clEnqueueCopyImageToBuffer, i, ON_DEVICE, 0, false)
COPY(clEnqueueCopyBufferToImage, i, ON_DEVICE, 0, false)
COPY(clEnqueueMigrateMemObjects, g, ON_DEVICE, 0, false)
COPY(clEnqueueUnmapMemObject, f, TO_DEVICE, 0, false)
COPY(clEnqueueSVMMap, h, TO_HOST, 0, b)
COPY(clEnqueueSVMUnmap, e, TO_DEVICE, 0, false)
COMMAND(clEnqueueMapBuffer, i, real_result, GPU_COPY_TO_HOST, 0, (uint32_t)c)
COMMAND(clEnqueueMapImage, k, real_result, GPU_COPY_TO_HOST, 0, (uint32_t)c)

/* ---- Reaching them */

static const void *find_wrapper(const char *name)
{
	return name[0] == 'c' && name[1] == 'l' && name[2] >= 'A' && name[2] <= 'Z'
		       ? FIND_NAMED_WRAPPER(opencl_wrappers, name)
		       : NULL;
}

static void *enter_opencl(struct redirect *redirect)
{
	const struct named_wrapper *wrapper = redirect->row;

	redirect->state = (void *)opencl_library_of(redirect->target);
	return redirect->state ? redirect_with_details(redirect, wrapper->function)
			       : redirect_to(redirect, redirect->target);
}

OPTIONAL_INTERFACE(find_wrapper, enter_opencl);
