/* What a host's collector stores: kernel events and sensor readings. Its spool is a placeholder's
 * with SPOOL_COLLECTOR set, and its events lie in chunks of the kind CHUNK_COLLECTED. */
#pragma once

#include "shim/format/core.h"

enum {
	MOST_TRACEPOINT_FIELDS = 12,
};

/* A stream is a thread of the job, by its id in the kernel; or one of these. */
#define STREAM_OF_CPU(cpu) (UINT32_C(0x80000000) | (cpu))
#define STREAM_OF_SENSORS UINT32_MAX

enum collected_event {
	EVENT_THREAD_GONE = KINDS_COLLECTED,
	EVENT_CPU_STATE = KIND_LONG | KINDS_COLLECTED,          /* struct cpu_state_change */
	EVENT_TRACEPOINT = KIND_LONG | (KINDS_COLLECTED + 1),   /* struct tracepoint_hit */
	EVENT_SENSOR_VALUE = KIND_LONG | (KINDS_COLLECTED + 2), /* struct sensor_value */
};

/* Labels and sensors count from 1 in each spool. */
enum collected_definition {
	DEFINE_LABEL = KIND_LONG | KINDS_COLLECTED,
	DEFINE_SENSOR = KIND_LONG | (KINDS_COLLECTED + 1),
	DEFINE_COLLECTOR = KIND_LONG | (KINDS_COLLECTED + 2), /* As it starts, and as it ends. */
};

struct cpu_state_change {
	uint16_t state; /* enum cpu_state, as in the archive. */
	uint16_t cpu;
	uint32_t successor; /* The label of the task that took the CPU, or 0. */
};

/* What has ended now, or has happened in an instant. */
struct tracepoint_hit {
	uint32_t label;
	uint32_t reserved;
	uint64_t nanoseconds;
	int64_t fields[];
};

enum label_kind {
	LABEL_TRACEPOINT,
	LABEL_TASK,
};

struct label_definition {
	uint32_t id;
	uint32_t kind;
	char text[]; /* The name, then that of each field, with a newline before each field. */
};

struct sensor_value {
	uint32_t sensor;
	uint32_t reserved;
	double value;
};

struct sensor_definition {
	uint32_t id;
	uint8_t accumulates; /* It rises from 0. */
	uint8_t in_total;    /* Energy or power that no other such sensor includes. */
	char unit[10];
	char name[];
};

struct collector_definition {
	uint64_t cpu_ns;
	uint64_t lost_records;
	uint32_t has_switches;
	uint32_t has_ended;
};
