/* The job file, DIR/raw/hosts/HOST.job: the checked options, which `tracerun` writes and every
 * traced process on that host maps. It serves only while the job runs, so its layout is free to
 * change. */
#pragma once

#include "shim/format/counters.h"

#include <stdbool.h>
#include <stdint.h>

/* DIR as an absolute path. With LD_PRELOAD, it is all that a child needs to join the job. */
#define JOB_VARIABLE "TRACERUN_JOB"
/* CUDA and NVTX open this module, which those variables name, once a program uses them. */
#define GPU_MODULE "tracerun/gpu.so"
#define CUDA_INJECTION_VARIABLE "CUDA_INJECTION64_PATH"
#define NVTX_INJECTION_VARIABLE "NVTX_INJECTION64_PATH"
/* What a host needs to join without JOB_VARIABLE, or without seeing DIR. */
#define JOB_DESCRIPTION_VARIABLE "TRACERUN_TICKET"
#define JOB_RAW_FOLDER "raw"
#define JOB_HOSTS_FOLDER "hosts"
#define JOB_LOCAL_FILE "job"
#define JOB_SUFFIX ".job"

/* What --heap preloads too, from the folder of libshim.so. */
#define HEAP_MODULE "tracerun/heap.so"

/* What the shim asks of `tracerun`, as its first argument. */
#define SERVICE_JOIN "--shim-join" /* PID: makes or joins a job for it, and prints DIR. */
#define SERVICE_FILTER                                                            \
	"--shim-filter" /* DIR MODULE: prints excluded offsets, as sorted uint64. \
			 */
/* DIR PRELOAD: prints the variables for a job starter, each ending in a null. */
#define SERVICE_FORWARD "--shim-forward"
/* DIR PATHS: prints the plan of format/patches.h for those objects, which are a line each. */
#define SERVICE_PATCHES "--shim-patches"
#define SERVICE_FINISH "--shim-finish" /* DIR STATUS: converts if no other process is left. */

/* What --only and --skip choose from. */
enum interface {
#define CALL_GROUP(NAME, bit, ...) INTERFACE_##NAME = 1 << (bit),
#include "shim/interfaces.def"
};

enum {
	JOB_MAX_DEPTH = 4096
};

struct job_settings {
	uint32_t clock_kind;
	uint32_t interfaces; /* Those that are recorded. */
	uint32_t max_depth;  /* 0 for any. */
	bool filtered;       /* Whether there are rules to ask SERVICE_FILTER about. */
	bool patches_functions;
	bool paused;
	bool throttle;
	bool quiet;
	bool keep_raw;
	uint64_t throttle_after; /* Events of a process. */
	uint64_t throttle_calls;
	uint64_t throttle_ns;
	uint64_t ring_size; /* Bytes per thread; 0 keeps everything. */
	uint64_t max_size;  /* Bytes, over all spools of this host. */

	uint32_t sample_hz; /* Or 0. */
	bool callstacks;
	bool heap;
	bool usage; /* Each process's CPU time and memory. Counters come only with it. */
	bool samples_by_default;
	uint32_t counter_count;
	struct job_counter counters[JOB_MAX_COUNTERS];
};

/* Asks the consumer to allocate the pages of a large chunk before they are needed. */
struct prime_request {
	_Alignas(8) uint32_t pid;
	uint32_t spool_number : 12;
	uint32_t chunk : 20; /* The file offset, in CHUNK_MAX_SIZE. */
};

struct job_file {
	char version[32];                   /* TRACERUN_VERSION */
	uint64_t spool_bytes;               /* Taken so far; updated atomically. */
	struct prime_request prime_request; /* The latest. */
	uint32_t prime_count;               /* A futex, raised for each. */
	bool priming;                       /* Whether a consumer listens. */
	struct job_settings settings;
	/* Unless empty, spools go to its raw/, and the job file that counts is its JOB_LOCAL_FILE.
	 */
	char local_folder[2048];
};
