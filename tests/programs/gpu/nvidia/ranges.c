/* Uses each form of NVTX's ranges and marks, through NVIDIA's own header. */
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static nvtxEventAttributes_t named(const char *text)
{
	return (nvtxEventAttributes_t){ NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE,
					.messageType = NVTX_MESSAGE_TYPE_ASCII,
					.message.ascii = text };
}

static void *end_elsewhere(void *id)
{
	nvtxNameOsThreadA(gettid(), "ender");
	usleep(50000);
	nvtxRangeEnd(*(nvtxRangeId_t *)id);
	return NULL;
}

int main(void)
{
	nvtxDomainHandle_t solver = nvtxDomainCreateA("solver");
	nvtxEventAttributes_t registered = named(NULL), sweep = named("sweep");
	char built[32];

	registered.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
	registered.message.registered = nvtxDomainRegisterStringA(solver, "halo");
	printf("%d ", nvtxRangePushA("all"));
	for (int i = 0; i < 100000; i++) {
		snprintf(built, sizeof built, "step %d", i % 10);
		nvtxRangePushA(built);
		nvtxDomainRangePushEx(solver, &registered);
		nvtxDomainRangePop(solver);
		nvtxRangePop();
	}
	nvtxRangePushW(L"größe→");
	nvtxMarkA("checkpoint");
	nvtxDomainMarkEx(solver, &registered);
	nvtxRangePop();

	nvtxRangeId_t first = nvtxRangeStartA("request");
	nvtxRangeId_t second = nvtxDomainRangeStartEx(solver, &sweep);
	pthread_t thread;
	pthread_create(&thread, NULL, end_elsewhere, &first);
	pthread_join(thread, NULL);
	usleep(50000);
	nvtxDomainRangeEnd(solver, second);
	nvtxRangeStartA("endless");
	if (!fork()) {
		nvtxRangeEnd(nvtxRangeStartA("request"));
		_exit(0);
	}
	wait(NULL);
	printf("%d %d\n", nvtxRangePop(), nvtxRangePop());
	return 0;
}
