/* What a process did on its devices, from the records of all its threads. */
#pragma once

#include "shim/format/gpu.h"
#include "tools/convert/core/track.h"

/* A kernel, a copy, or a started range of NVTX. */
struct gpu_item {
	uint64_t begin, end; /* On the device's clock, or for a range in ticks. */
	/* As in struct gpu_work; and in ticks, when it was known to be over. */
	uint64_t mark, earliest, latest, seen;
	uint64_t name_or_bytes;
	uint32_t launch;
	uint32_t queue : 24, kind : 8;
};

struct gpu_queue {
	enum gpu_api api;
	uint32_t context, device, number;
	char *device_name;
	GPtrArray *lanes; /* struct gpu_lane */
};

/* A track's state: items that do not overlap. A queue whose work does has several. */
struct gpu_lane {
	struct track *track;
	const struct gpu_queue *queue; /* NULL for ranges. */
	GArray *items;                 /* Their indices, as guint, in order of time. */
	uint64_t free_from;
	uint32_t rank; /* In its process's window. */
};

struct gpu_name {
	const char *domain;
	char text[];
};

struct gpu_process {
	uint32_t apis; /* A bit for each. Other converters know only this. */
	OTF2_RmaWinRef windows[GPU_APIS];
	GHashTable *queues, *names; /* By id. */
	GArray *driver_threads;     /* Their streams, as uint32_t. */
	GArray *work, *ranges;      /* struct gpu_item */
	GPtrArray *lanes;
	bool is_drained;
	uint64_t undelivered; /* Launches whose work has no record. */
};

struct gpu_api_names {
	const char *name, *kernel_file, *window;
	OTF2_Paradigm paradigm;
};

static const struct gpu_api_names gpu_apis[GPU_APIS] = {
	[GPU_OPENCL] = { "OpenCL", "OPENCL_KERNEL", "OPENCL_WINDOW", OTF2_PARADIGM_OPENCL },
	[GPU_CUDA] = { "CUDA", "CUDA_KERNEL", "CUDA_WINDOW", OTF2_PARADIGM_CUDA },
};

static inline struct gpu_process *gpu_process_of(const struct process *process)
{
	return process->state[TRANSLATOR_gpu];
}

static inline struct gpu_queue *gpu_queue_of(const struct gpu_process *gpu,
					     const struct gpu_item *item)
{
	return g_hash_table_lookup(gpu->queues, GUINT_TO_POINTER(item->queue));
}

/* scan.c: reads the process's work and ranges from its spool. */
void gpu_scan(struct process *process);

/* lanes.c: gives them tracks. */
void gpu_add_lanes(struct process *process);

/* lanes.c: once times are final, moves them to the archive's. */
void gpu_align(struct process *process);

/* events.c: writes a lane's events. */
void gpu_write_lane(const struct gpu_lane *lane);

/* windows.c: numbers the windows through which copies go, and defines them. */
void gpu_number_windows(struct conversion *conversion);
void gpu_write_windows(struct conversion *conversion, OTF2_GlobalDefWriter *writer);
