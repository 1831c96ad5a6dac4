/* Notices I/O that no wrapper can see, and tells the user of it. */
#pragma once

#include "wrappers/io/wrapper.h"

enum {
	UNSEEN_STRIPES = 16
};

/* Bytes by enum io_mode, recorded or not, to set against the kernel's totals when the process ends.
 * Threads on different descriptors mostly keep to different cache lines. */
extern struct seen_bytes {
	_Alignas(64) uint64_t bytes[3];
} seen_bytes[UNSEEN_STRIPES];

SHIM_INLINE void unseen_discount(int fd, enum io_mode mode, uint64_t bytes)
{
	__atomic_fetch_add(&seen_bytes[(unsigned)fd % UNSEEN_STRIPES].bytes[mode], bytes,
			   __ATOMIC_RELAXED);
}

void unseen_note_io_uring(void);
void unseen_check_for_io_uring(int fd);
void unseen_note_mapping(uint64_t bytes);
