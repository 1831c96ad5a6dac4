/* The user's own CUPTI, found at run time. No header of it is needed: what is used here is the same
 * in CUDA 12 and 13, and tests/programs/gpu/nvidia/ has NVIDIA's view of it. */
#pragma once

#include "wrappers/gpu/devices.h"

enum cupti_constant {
	CUPTI_DRIVER_CALLS = 1,
	CUPTI_RUNTIME_CALLS = 2,
	CUPTI_FORCED = 1,
	CUPTI_NO_PRIVILEGES = 35,
	CUPTI_TAKEN = 39,
};

struct cupti_call {
	uint32_t is_exit;
	const char *name;
	const void *unread[6];
	uint32_t correlation;
};

typedef void cupti_call_handler(void *data, uint32_t domain, uint32_t id,
				const struct cupti_call *);
typedef void cupti_buffer_giver(uint8_t **buffer, size_t *size, size_t *most_records);
typedef void cupti_buffer_taker(void *context, uint32_t stream, uint8_t *buffer, size_t size,
				size_t filled);

#define CUPTI_FUNCTIONS(FUNCTION)                                                              \
	FUNCTION(cuptiSubscribe, (void **subscriber, cupti_call_handler *, void *data))        \
	FUNCTION(cuptiUnsubscribe, (void *subscriber))                                         \
	FUNCTION(cuptiEnableDomain, (uint32_t on, void *subscriber, uint32_t domain))          \
	FUNCTION(cuptiActivityRegisterTimestampCallback, (uint64_t(*)(void)))                  \
	FUNCTION(cuptiActivityRegisterCallbacks, (cupti_buffer_giver *, cupti_buffer_taker *)) \
	FUNCTION(cuptiActivityEnable, (uint32_t kind))                                         \
	FUNCTION(cuptiActivityDisable, (uint32_t kind))                                        \
	FUNCTION(cuptiActivityFlushAll, (uint32_t flags))                                      \
	FUNCTION(cuptiActivityGetNextRecord, (uint8_t *, size_t filled, void **record))        \
	FUNCTION(cuptiActivityGetNumDroppedRecords, (void *context, uint32_t stream, size_t *))

/* Each returns 0 or an error. */
extern struct cupti {
#define FUNCTION(name, parameters) int(*name) parameters;
	CUPTI_FUNCTIONS(FUNCTION)
#undef FUNCTION
} cupti;

/* Fills `cupti` from each library that is found, the likeliest first, until `works` says that it
 * does. Returns how many were found. */
unsigned cupti_find(bool (*works)(void));
