#include "wrappers/gpu/devices.h"

#include <link.h>

bool gpu_has_met_cuda;
static uint32_t last_queue, defined_apis;

static void forget_gpu_queues(void)
{
	last_queue = defined_apis = 0;
}
SHIM_HOOK(HOOK_PROCESS_START, forget_gpu_queues);

bool gpu_is_in_cuda_driver(const void *code)
{
	const struct link_map *map = gpu_has_met_cuda ? object_map_at(code) : NULL;

	return map && (strstr(map->l_name, "/libcuda.so") || strstr(map->l_name, "/libcupti.so"));
}

uint32_t gpu_define_queue(struct gpu_queue_definition queue, const char *device_name)
{
	process_lock();
	if (!(defined_apis & 1U << queue.api) &&
	    definition_put(DEFINE_GPU_API, &queue.api, sizeof queue.api, NULL, 0))
		defined_apis |= 1U << queue.api;
	queue.id = last_queue + 1;

	bool is_defined = (defined_apis & 1U << queue.api) && queue.id <= RECORD_MAX_ARGUMENT &&
			  definition_put(DEFINE_GPU_QUEUE, &queue, sizeof queue, device_name,
					 strlen(device_name) + 1);
	last_queue += is_defined;
	process_unlock();
	return is_defined ? queue.id : 0;
}

void gpu_put_work(const struct gpu_work *work, uint64_t now)
{
	struct stream *stream = gate_pass();

	if (stream)
		stream_put(stream, EVENT_GPU_WORK, work, sizeof *work, now);
}
