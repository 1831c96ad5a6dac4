/* A counter as `tracerun` hands it to the traced processes, and how both open and read it. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

enum {
	JOB_MAX_COUNTERS = 16
};

struct job_counter {
	uint64_t config[3];
	uint32_t type;
	bool exclude_user, exclude_kernel;
	bool in_nanoseconds;
	char name[129];
};

struct counter_reading {
	uint64_t value, ns_enabled, ns_running;
};

static inline struct perf_event_attr job_counter_attributes(const struct job_counter *counter)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = counter->type,
		.config = counter->config[0],
		.config1 = counter->config[1],
		.config2 = counter->config[2],
		.exclude_user = counter->exclude_user,
		.exclude_kernel = counter->exclude_kernel,
		.exclude_hv = counter->exclude_kernel,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
	};
}

/* Scales up a counter that had to take turns with others. */
static inline uint64_t counter_estimate(struct counter_reading reading)
{
	if (!reading.ns_running || reading.ns_running >= reading.ns_enabled)
		return reading.value;
	return (uint64_t)((double)reading.value * (double)reading.ns_enabled /
			  (double)reading.ns_running);
}
