/* The names of kernels and of NVTX's ranges and domains, each kept once. */
#pragma once

#include "shim/shim.h"

enum {
	GPU_LONGEST_NAME = 4000
};

/* Never freed. */
struct gpu_name {
	const struct gpu_name *domain; /* Or NULL. */
	uint64_t site;                 /* For tracerun_annotate_v1(). */
	uint64_t defined;              /* Its id, below the number of the spool that knows it. */
	char text[];
};

/* NULL for lack of memory. Keeps errno. */
struct gpu_name *gpu_name_find(const char *text, const struct gpu_name *domain);

/* Defines it if need be. 0 if that fails, or if `name` is NULL. */
uint32_t gpu_name_id(struct gpu_name *name);
