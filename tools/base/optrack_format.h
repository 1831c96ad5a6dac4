/* WiredTiger's operation-tracking logs: a header, then records, in the machine's byte order. */
#pragma once

#include <stdint.h>

/* Followed by the pid, and for a log by a dot and the session, each padded to ten digits. */
#define OPTRACK_LOG_PREFIX "optrack."
#define OPTRACK_MAP_PREFIX "optrack-map."

enum {
	OPTRACK_HEADER_BYTES_V2 = 12,
	OPTRACK_FUNCTION_IDS = UINT16_MAX + 1, /* 0 is never handed out. */
};

enum optrack_session_kind {
	OPTRACK_EXTERNAL,
	OPTRACK_INTERNAL
};

enum optrack_type {
	OPTRACK_ENTER,
	OPTRACK_LEAVE
};

struct optrack_header {
	uint32_t version;
	uint32_t session_kind;
	uint32_t ticks_per_microsecond;
	/* From version 3 on: */
	uint32_t padding;
	uint64_t unix_seconds;
};
_Static_assert(sizeof(struct optrack_header) == 24, "WiredTiger fixes the layout");

/* Of the logs that tracerun writes, whose ticks are nanoseconds. */
#define OPTRACK_EXPORTED_HEADER           \
	{                                 \
		3, OPTRACK_EXTERNAL, 1000 \
	}

struct optrack_record {
	uint64_t ticks;
	uint16_t function;
	uint16_t type;
	uint32_t padding;
};
_Static_assert(sizeof(struct optrack_record) == 16, "WiredTiger fixes the layout");
