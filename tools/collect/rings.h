/* perf's ring buffers, one for each CPU, and the events that write to them. */
#pragma once

#include <glib.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum {
	WHOLE_HOST = -1
};

struct ring_record {
	uint64_t time; /* CLOCK_MONOTONIC_RAW */
	uint32_t type;
	uint16_t misc;
	uint32_t thread, cpu;
	const void *body; /* A sample's raw data; of others, what follows the header. */
	size_t size;
};

struct rings;

/* Each ring has at most `size` bytes: fewer where the user may lock less. NULL on failure. */
struct rings *rings_new(uint64_t size, GError **error);
void rings_free(struct rings *rings);

uint64_t rings_size(const struct rings *rings);
uint64_t rings_lost(const struct rings *rings);

/* A descriptor that is readable when a ring is half full. */
int rings_descriptor(const struct rings *rings);

/* Opens the event on every CPU, for WHOLE_HOST or for `pid` and all that it starts from now on. */
bool rings_add(struct rings *rings, struct perf_event_attr event, pid_t pid, GError **error);

/* Empties the rings, and passes on the records up to the time `until`, in order. */
void rings_read(struct rings *rings, uint64_t until,
		void (*take)(const struct ring_record *record, void *data), void *data);

/* Says why perf_event_open failed with `cause`, and which level would allow it. Returns false. */
bool rings_explain_failure(GError **error, int cause, int paranoid_level);
