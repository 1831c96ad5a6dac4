/* CUDA's driver opens the library that CUDA_INJECTION64_PATH names as it starts, also beneath a
 * static runtime. From then on CUPTI tells us of each call. */
#include "wrappers/gpu/cuda_work.h"
#include "wrappers/gpu/cupti.h"
#include "wrappers/gpu/injection.h"

#include <errno.h>
#include <stdlib.h>

/* One function of the runtime or the driver. */
struct cuda_function {
	struct call call;
	bool is_trivial, launches, waits, resets;
	char name[];
};

/* The outermost call of a thread: the runtime's calls of the driver are part of it. */
struct open_call {
	struct span span;
	struct mute earlier;
	uint32_t depth, launch;
};

static SHIM_THREAD_LOCAL struct open_call open_call;
static void *subscriber;
static int latest_error;
static unsigned threads_in_calls;

static void forget_cuda(void)
{
	subscriber = NULL;
	open_call.depth = threads_in_calls = 0;
}
SHIM_HOOK(HOOK_PROCESS_START, forget_cuda);

/* ---- Calls */

static struct cuda_function *describe(const char *name)
{
	size_t length = strlen(name);
	struct cuda_function *function = arena_take(sizeof *function + length + 1);

	if (!function)
		return NULL;
	*function = (struct cuda_function){
		{ function->name, INTERFACE_CUDA, ROLE_WRAPPER },
		.is_trivial = strstr(name, "Get") || strstr(name, "Peek") ||
			      strstr(name, "CallConfiguration"),
		.launches = !strstr(name, "Node") && !strstr(name, "HostFunc") &&
			    (strstr(name, "Launch") || strstr(name, "Memcpy") ||
			     strstr(name, "Memset")),
		.waits = strstr(name, "Synchronize") ||
			 (strstr(name, "Memcpy") && !strstr(name, "Async")),
		.resets = strstr(name, "Reset") || strstr(name, "CtxDestroy"),
	};
	memcpy(function->name, name, length + 1);
	return function;
}

static const struct cuda_function *function_of(uint32_t domain, uint32_t id, const char *name)
{
	static struct map functions;
	uintptr_t key = (uint64_t)domain << 32 | id;

	if (unlikely(!map_get(&functions, key))) {
		process_lock();
		if (!map_get(&functions, key))
			map_set(&functions, key, (uintptr_t)describe(name));
		process_unlock();
	}
	return (const struct cuda_function *)map_get(&functions, key);
}

static void enter(const struct cuda_function *function, uint32_t correlation)
{
	if (!open_call.depth++) {
		__atomic_add_fetch(&threads_in_calls, 1, __ATOMIC_RELAXED);
		open_call.launch = 0;
		span_enter(&open_call.span, &function->call, NULL);
		/* The call goes on in frames above this one. */
		open_call.earlier = span_mute_at(MUTED_IN_DRIVER, UINTPTR_MAX);
		if (function->resets)
			cuda_work_flush(true);
	}
	if (function->launches && open_call.launch != correlation)
		span_put_word(&open_call.span, EVENT_GPU_LAUNCH, open_call.launch = correlation);
}

static void leave(const struct cuda_function *function)
{
	if (open_call.depth == 1 && function->waits)
		cuda_work_flush(false);
	if (!open_call.depth || --open_call.depth)
		return;
	span_unmute(open_call.earlier);
	span_finish(&open_call.span);
	__atomic_sub_fetch(&threads_in_calls, 1, __ATOMIC_RELAXED);
}

static void on_call(void *data, uint32_t domain, uint32_t id, const struct cupti_call *call)
{
	int saved_errno = errno;
	const struct cuda_function *function = function_of(domain, id, call->name);

	if (function && !function->is_trivial) {
		if (call->is_exit)
			leave(function);
		else if (subscriber || open_call.depth)
			enter(function, call->correlation);
	}
	errno = saved_errno;
}

/* ---- Starting and stopping */

/* A call whose end CUPTI does not report would leave its thread muted. */
static void await_open_calls(unsigned milliseconds)
{
	while (milliseconds-- && __atomic_load_n(&threads_in_calls, __ATOMIC_RELAXED))
		SYS(nanosleep, &(struct timespec){ .tv_nsec = 1000000 }, NULL);
}

static void stop_within(unsigned milliseconds)
{
	void *own = __atomic_exchange_n(&subscriber, NULL, __ATOMIC_RELAXED);
	struct mute earlier = span_mute(MUTED_IN_DRIVER);

	if (own) {
		await_open_calls(milliseconds);
		cuda_work_stop();
		cupti.cuptiUnsubscribe(own);
	}
	span_unmute(earlier);
}

static void stop(void)
{
	stop_within(0);
}

/* With another tool at work, no further library is tried. */
static bool subscribe(void)
{
	void *own = NULL;

	if ((latest_error = cupti.cuptiSubscribe(&own, on_call, NULL)))
		return latest_error == CUPTI_TAKEN;
	subscriber = own;
	latest_error = cuda_work_start()
			       ?: cupti.cuptiEnableDomain(true, own, CUPTI_RUNTIME_CALLS)
				  ?: cupti.cuptiEnableDomain(true, own, CUPTI_DRIVER_CALLS);
	if (latest_error)
		stop();
	return !latest_error;
}

static void note_failure(unsigned found)
{
	char sentence[256];
	struct text text = text_in(sentence, sizeof sentence);

	text_add(&text, "CUDA was not traced, because ");
	if (!found) {
		text_add(&text, "no CUPTI of CUDA 12 or 13 was found; set CUDA_HOME, or add the "
				"folder of libcupti.so to LD_LIBRARY_PATH");
	} else if (latest_error == CUPTI_TAKEN) {
		text_add(&text, "another profiler has CUPTI; run without it");
	} else if (latest_error == CUPTI_NO_PRIVILEGES) {
		text_add(&text, "the driver allows profiling only to administrators");
	} else {
		text_add(&text, "CUPTI gave error ");
		text_add_number(&text, (uint64_t)latest_error);
		text_add(&text, "; check that it is no newer than the driver");
	}
	definition_note(sentence);
}

void cuda_injected(void)
{
	if (process_mode() != PROCESS_TRACED || !(settings.interfaces & INTERFACE_CUDA) ||
	    __atomic_test_and_set(&gpu_has_met_cuda, __ATOMIC_RELAXED))
		return;

	int saved_errno = errno;
	struct mute earlier = span_mute(MUTED_IN_DRIVER);
	unsigned found = cupti_find(subscribe);

	if (subscriber)
		atexit(stop);
	else
		note_failure(found);
	span_unmute(earlier);
	errno = saved_errno;
}

static void note_other_injection(void)
{
	const char *path = environment_get(environment_current(), CUDA_INJECTION_VARIABLE);

	if (!gpu_has_met_cuda && path && !strstr(path, GPU_MODULE) &&
	    (settings.interfaces & INTERFACE_CUDA) && real_find("cuInit"))
		definition_note("CUDA was not traced, because " CUDA_INJECTION_VARIABLE
				" names another tool; unset it");
}
SHIM_HOOK(HOOK_PROCESS_END, note_other_injection);

/* ---- A profiler of the program's own, such as PyTorch's, must work as it does untraced. */

static const void *find_claim(const char *name)
{
	return text_starts_with(name, "cuptiSubscribe") ||
			       text_starts_with(name, "cuptiActivityRegister") ||
			       text_starts_with(name, "cuptiActivityEnable")
		       ? &gpu_has_met_cuda
		       : NULL;
}

static void *give_way(struct redirect *redirect)
{
	/* CUPTI's calls of itself are beneath ours. */
	if (this_thread.muted & INTERFACE_CUDA)
		return redirect->target;
	if (process_mode() == PROCESS_TRACED && (settings.interfaces & INTERFACE_CUDA) &&
	    (!__atomic_test_and_set(&gpu_has_met_cuda, __ATOMIC_RELAXED) || subscriber))
		definition_note("CUDA was not traced once the program used CUPTI itself; turn its "
				"own profiler off");
	stop_within(2000);
	return redirect_to(redirect, redirect->target);
}

OPTIONAL_INTERFACE(find_claim, give_way);
