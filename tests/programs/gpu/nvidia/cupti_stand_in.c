/* A stand-in for CUPTI, compiled against NVIDIA's headers. It shows that tracerun agrees with those
 * about functions, constants and records. It proves nothing about a device. */
#include "stand_in.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	SLOT = 512,
	MOST_RECORDS = 1 << 16
};

static CUpti_CallbackFunc callback;
static CUpti_TimestampCallbackFunc clock_function;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static uint64_t domains, kinds, ends[MOST_RECORDS];
static char records[MOST_RECORDS][SLOT];
static size_t recorded, delivered;

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc function, void *data)
{
	if (callback || getenv("STAND_IN_TAKEN"))
		return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
	callback = function;
	*handle = (CUpti_SubscriberHandle)&callback;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle handle)
{
	callback = NULL;
	domains = 0;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t on, CUpti_SubscriberHandle handle,
			      CUpti_CallbackDomain domain)
{
	domains |= (uint64_t)on << domain;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc function)
{
	clock_function = function;
	return kinds ? CUPTI_ERROR_INVALID_OPERATION : CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc requested,
					   CUpti_BuffersCallbackCompleteFunc completed)
{
	request = requested;
	complete = completed;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
	kinds |= UINT64_C(1) << kind;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
	kinds &= ~(UINT64_C(1) << kind);
	return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flags)
{
	size_t ready = delivered;

	while (ready < recorded &&
	       (flags & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED || ends[ready] <= clock_function()))
		ready++;
	while (delivered < ready) {
		uint8_t *buffer;
		size_t size, most, filled = 0;

		request(&buffer, &size, &most);
		for (; delivered < ready && filled + SLOT <= size; filled += SLOT)
			memcpy(buffer + filled, records[delivered++], SLOT);
		complete(NULL, 0, buffer, size, filled);
	}
	return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t filled, CUpti_Activity **record)
{
	uint8_t *next = *record ? (uint8_t *)*record + SLOT : buffer;

	if (next >= buffer + filled)
		return CUPTI_ERROR_MAX_LIMIT_REACHED;
	*record = (CUpti_Activity *)next;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *dropped)
{
	*dropped = getenv("STAND_IN_DROPS") ? 7 : 0;
	unsetenv("STAND_IN_DROPS");
	return CUPTI_SUCCESS;
}

static void call(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData *data)
{
	if (callback && domains >> domain & 1)
		callback(NULL, domain, id, data);
}

static uint64_t now(void)
{
	return clock_function ? clock_function() : 0;
}

static void record(CUpti_ActivityKind kind, const void *bytes, size_t size, uint64_t end)
{
	if (!(kinds >> kind & 1) || recorded == MOST_RECORDS)
		return;
	ends[recorded] = end;
	memcpy(records[recorded++], bytes, size);
}

static void *work_in_thread(void *unused)
{
	for (;;)
		usleep(10000);
}

const struct stand_in stand_in = { call, now, record, work_in_thread };
