#include "wrappers/gpu/cuda_work.h"

#include "wrappers/gpu/cupti.h"
#include "wrappers/gpu/names.h"

#include <errno.h>

enum {
	/* Both are small, since a kill loses what has not been delivered. */
	ACTIVITY_BUFFER = 256 << 10,
	FLUSH_NANOSECONDS = 50000000,
};

enum activity_kind {
	ACTIVITY_COPY = 1,
	ACTIVITY_MEMSET = 2,
	ACTIVITY_KERNEL = 10, /* The other kind for kernels would keep them from overlapping. */
	ACTIVITY_PEER_COPY = 22,
};

static const uint32_t activity_kinds[] = { ACTIVITY_COPY, ACTIVITY_MEMSET, ACTIVITY_KERNEL,
					   ACTIVITY_PEER_COPY };

struct place {
	uint32_t device, context, stream;
};

/* Each version of a record has added to its end, and left these where they were. */
struct activity {
	uint32_t kind;
	uint8_t direction;
	uint64_t bytes, begin, end;
	union {
		struct {
			struct place place;
			uint32_t correlation, unread[3], peer_correlation;
		} copy;
		struct {
			uint64_t completed;
			struct place place;
			uint32_t unread[10], correlation;
			uint64_t grid;
			const char *name;
		} kernel;
	};
};

static uint64_t now(void)
{
	return clock_nanoseconds(CLOCK_MONOTONIC_RAW);
}

static uint32_t queue_at(struct place place)
{
	static struct map queues;
	uintptr_t key = ((uint64_t)place.context << 32 | place.stream) + 1;

	if (unlikely(!map_get(&queues, key))) {
		struct gpu_queue_definition queue = { 0, GPU_CUDA, place.context, place.device,
						      place.stream };

		process_lock();
		if (!map_get(&queues, key))
			map_set(&queues, key, gpu_define_queue(queue, ""));
		process_unlock();
	}
	return (uint32_t)map_get(&queues, key);
}

/* An array is memory of the device. */
static enum gpu_work_kind kind_of_copy(const struct activity *activity)
{
	enum {
		HOST_TO_DEVICE = 1,
		DEVICE_TO_HOST,
		HOST_TO_ARRAY,
		ARRAY_TO_HOST
	};

	if (activity->direction == HOST_TO_DEVICE || activity->direction == HOST_TO_ARRAY)
		return GPU_COPY_TO_DEVICE;
	return activity->direction == DEVICE_TO_HOST || activity->direction == ARRAY_TO_HOST
		       ? GPU_COPY_TO_HOST
		       : GPU_COPY_ON_DEVICE;
}

static void put(const struct activity *activity, struct clock_pair clocks)
{
	struct gpu_work work = { .mark = clocks.raw_ns,
				 .earliest = clocks.ticks,
				 .latest = clocks.ticks };

	if (activity->kind == ACTIVITY_KERNEL) {
		work.name_or_bytes =
			gpu_name_id(gpu_name_find(activity->kernel.name ?: "(kernel)", NULL));
		work.launch = activity->kernel.correlation;
	} else if (activity->kind == ACTIVITY_MEMSET) {
		work.name_or_bytes = gpu_name_id(gpu_name_find("(fill)", NULL));
		work.launch = activity->copy.correlation;
	} else if (activity->kind == ACTIVITY_COPY || activity->kind == ACTIVITY_PEER_COPY) {
		work.kind = kind_of_copy(activity);
		work.name_or_bytes = activity->bytes;
		work.launch = activity->kind == ACTIVITY_COPY ? activity->copy.correlation
							      : activity->copy.peer_correlation;
	} else {
		return;
	}
	work.begin = activity->begin;
	work.end = activity->end;
	work.queue = queue_at(activity->kind == ACTIVITY_KERNEL ? activity->kernel.place
								: activity->copy.place);
	gpu_put_work(&work, clocks.ticks);
}

static void note_dropped(size_t count)
{
	char sentence[128];
	struct text text = text_in(sentence, sizeof sentence);

	text_add(&text, "CUPTI dropped the records of ");
	text_add_number(&text, count);
	text_add(&text, " kernels or copies");
	definition_note(sentence);
}

static void give_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
	*buffer = memory_map(ACTIVITY_BUFFER);
	*size = *buffer ? ACTIVITY_BUFFER : 0;
	*most_records = 0;
}

static void take_buffer(void *context, uint32_t stream, uint8_t *buffer, size_t size, size_t filled)
{
	int saved_errno = errno;
	struct clock_pair clocks = clock_read_pair(settings.clock_kind);
	size_t dropped = 0;

	for (void *record = NULL;
	     filled && !cupti.cuptiActivityGetNextRecord(buffer, filled, &record);)
		put(record, clocks);
	if (!cupti.cuptiActivityGetNumDroppedRecords(context, stream, &dropped) && dropped)
		note_dropped(dropped);
	if (buffer)
		memory_unmap(buffer, ACTIVITY_BUFFER);
	errno = saved_errno;
}

int cuda_work_start(void)
{
	int error = cupti.cuptiActivityRegisterTimestampCallback(now)
			    ?: cupti.cuptiActivityRegisterCallbacks(give_buffer, take_buffer);

	for (size_t i = 0; !error && i < sizeof activity_kinds / sizeof *activity_kinds; i++)
		error = cupti.cuptiActivityEnable(activity_kinds[i]);
	return error;
}

void cuda_work_stop(void)
{
	for (size_t i = 0; i < sizeof activity_kinds / sizeof *activity_kinds; i++)
		cupti.cuptiActivityDisable(activity_kinds[i]);
	if (!cupti.cuptiActivityFlushAll(CUPTI_FORCED))
		definition_put(DEFINE_GPU_DRAINED, &(uint32_t){ GPU_CUDA }, sizeof(uint32_t), NULL,
			       0);
}

void cuda_work_flush(bool is_urgent)
{
	static uint64_t latest;
	uint64_t time = now();

	if (!is_urgent && time - __atomic_load_n(&latest, __ATOMIC_RELAXED) < FLUSH_NANOSECONDS)
		return;
	__atomic_store_n(&latest, time, __ATOMIC_RELAXED);
	cupti.cuptiActivityFlushAll(0);
}
