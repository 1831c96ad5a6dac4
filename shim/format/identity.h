/* How both sides derive a process's identity from what /proc says. */
#pragma once

#include "shim/format/clock.h"

#include <stddef.h>
#include <stdint.h>

#define BOOT_ID_PATH "/proc/sys/kernel/random/boot_id"
#define PID_NAMESPACE_PATH "/proc/self/ns/pid"
#define TIME_NAMESPACE_PATH "/proc/self/ns/time"

enum stat_field {
	STAT_STATE = 3,
	STAT_PARENT = 4,
	STAT_THREADS = 20,
	STAT_START_TIME = 22,
};

/* Where `field` starts in the text of /proc/PID/stat, or "". */
static inline const char *stat_field_text(const char *stat, enum stat_field field)
{
	const char *at = "";
	unsigned number = 2;

	/* The second field is the name in brackets, which may itself hold anything. */
	for (; *stat; stat++)
		if (*stat == ')')
			at = stat;
	for (; *at && number < field; at++)
		number += *at == ' ';
	return at;
}

static inline uint64_t stat_field_number(const char *stat, enum stat_field field)
{
	uint64_t value = 0;

	for (const char *at = stat_field_text(stat, field); *at >= '0' && *at <= '9'; at++)
		value = value * 10 + (uint64_t)(*at - '0');
	return value;
}

/* From the text at BOOT_ID_PATH and the inode number of PID_NAMESPACE_PATH. */
static inline uint64_t pid_space_of(const char *boot_id, uint64_t namespace_inode)
{
	uint64_t hash = namespace_inode;

	for (; *boot_id; boot_id++)
		hash = hash * 1000003 + (unsigned char)*boot_id;
	return hash;
}

/* Likewise from TIME_NAMESPACE_PATH. A time namespace shifts the kernel's clock, not the counter.
 */
static inline uint64_t clock_space_of(const char *boot_id, enum clock_kind kind,
				      uint64_t namespace_inode)
{
	return *boot_id ? pid_space_of(boot_id, kind == CLOCK_KIND_COUNTER ? 0 : namespace_inode)
			: 0;
}
