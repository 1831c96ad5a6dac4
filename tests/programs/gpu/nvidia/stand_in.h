/* What the stand-in for CUDA's runtime asks of the stand-in for CUPTI. */
#pragma once

#include <cupti.h>

struct stand_in {
	void (*call)(CUpti_CallbackDomain, CUpti_CallbackId, const CUpti_CallbackData *);
	uint64_t (*now)(void);
	/* The record is delivered once its `end` has passed. */
	void (*record)(CUpti_ActivityKind kind, const void *record, size_t size, uint64_t end);
	void *(*work_in_thread)(void *);
};
