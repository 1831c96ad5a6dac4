/* runtime_stand_in [killed|quits|profiles]: a CUDA program with a stand-in for its static runtime,
 * whose device only lets time pass. */
#include "stand_in.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define QUOTE(number) #number
#define CUPTI_FILE(major) "libcupti.so." QUOTE(major)
#if CUDA_VERSION >= 13020
#define MAJOR 13
#define KERNEL_RECORD CUpti_ActivityKernel11
#else
#define MAJOR 12
#define KERNEL_RECORD CUpti_ActivityKernel9
#endif

enum {
	MILLISECOND = 1000000
};

static const struct stand_in *cupti;
static uint32_t correlation;
static uint64_t busy_until;

static void start_driver(void)
{
	const char *path = getenv("CUDA_INJECTION64_PATH");
	void *tool = path ? dlopen(path, RTLD_NOW) : NULL, *library;

	if (tool)
		((int (*)(void))dlsym(tool, "InitializeInjection"))();
	if ((library = dlopen(CUPTI_FILE(MAJOR), RTLD_NOW | RTLD_NOLOAD)))
		cupti = dlsym(library, "stand_in");
	if (cupti)
		pthread_create(&(pthread_t){ 0 }, NULL, cupti->work_in_thread, NULL);
}

static void tell(CUpti_ApiCallbackSite site, CUpti_CallbackDomain domain, CUpti_CallbackId id,
		 const char *name)
{
	if (cupti)
		cupti->call(domain, id,
			    &(CUpti_CallbackData){ site, name, .correlationId = correlation });
}

#define CALL(name, id, body)                                                             \
	do {                                                                             \
		correlation++;                                                           \
		tell(CUPTI_API_ENTER, CUPTI_CB_DOMAIN_RUNTIME_API, id, name);            \
		tell(CUPTI_API_ENTER, CUPTI_CB_DOMAIN_DRIVER_API, id, "cuBeneath" name); \
		body;                                                                    \
		tell(CUPTI_API_EXIT, CUPTI_CB_DOMAIN_DRIVER_API, id, "cuBeneath" name);  \
		tell(CUPTI_API_EXIT, CUPTI_CB_DOMAIN_RUNTIME_API, id, name);             \
	} while (0)

#define RUN(type, activity, nanoseconds, ...)                                        \
	do {                                                                         \
		uint64_t ready = cupti ? cupti->now() + 5000 : 0;                    \
		uint64_t start = ready > busy_until ? ready : busy_until;            \
		type record = { .kind = activity,                                    \
				.start = start,                                      \
				.end = busy_until = start + (nanoseconds),           \
				.deviceId = 1,                                       \
				.contextId = 2,                                      \
				.streamId = 7,                                       \
				.correlationId = correlation,                        \
				__VA_ARGS__ };                                       \
		if (cupti)                                                           \
			cupti->record(activity, &record, sizeof record, busy_until); \
	} while (0)

static void kernel(const char *name, uint64_t nanoseconds)
{
	RUN(KERNEL_RECORD, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, nanoseconds, .name = name);
}

static void copy(CUpti_ActivityMemcpyKind direction, uint64_t bytes)
{
	RUN(CUpti_ActivityMemcpy6, CUPTI_ACTIVITY_KIND_MEMCPY, 1000, .copyKind = direction,
	    .bytes = bytes);
}

static void drain(void)
{
	while (cupti && cupti->now() && cupti->now() < busy_until)
		usleep(100);
}

__attribute__((noinline)) static void prepare_boundary(void)
{
	volatile double x = 0;

	for (clock_t end = clock() + CLOCKS_PER_SEC / 50; clock() < end;)
		for (int i = 0; i < 100000; i++)
			x += i;
}

static void ignore(void *data, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *call)
{
}

static void profile(void)
{
	__typeof__(cuptiSubscribe) *subscribe =
		dlsym(dlopen(CUPTI_FILE(MAJOR), RTLD_NOW), "cuptiSubscribe");
	CUpti_SubscriberHandle handle;

	printf("subscribed with %d\n", subscribe(&handle, ignore, NULL));
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	start_driver();
	CALL("cudaGetDevice", 1, (void)0);
	CALL("cudaMemcpyAsync", 2, copy(CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, 4000));
	CALL("cudaMemsetAsync", 3,
	     RUN(CUpti_ActivityMemset4, CUPTI_ACTIVITY_KIND_MEMSET, 2000, .bytes = 9));
	CALL("cudaMemcpyPeerAsync", 4,
	     RUN(CUpti_ActivityMemcpyPtoP4, CUPTI_ACTIVITY_KIND_MEMCPY2, 1000,
		 .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_PTOP, .bytes = 300));
	for (int step = 0; step < 10; step++) {
		prepare_boundary();
		CALL("cudaLaunchKernel", 5, kernel("_Z7stencilPfi", 60 * MILLISECOND));
		CALL("cudaDeviceSynchronize", 6, drain());
	}
	if (strcmp(mode, "profiles") == 0)
		profile();
	CALL("cudaGraphLaunch", 7, for (int node = 0; node < 2000; node++) kernel("node", 3000));
	if (strcmp(mode, "killed") == 0)
		raise(SIGKILL);
	if (strcmp(mode, "quits") == 0)
		_exit(write(STDOUT_FILENO, "done\n", 5) < 0);
	CALL("cudaMemcpy", 8, (copy(CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, 50), drain()));
	puts("done");
	return 0;
}
