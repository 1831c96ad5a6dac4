/* Notices a descriptor that has come to mean another file with no call that we see, as after a
 * system call made inline. Asking the kernel costs about as much as a small write, so each thread
 * asks before every operation only while that takes no more than a 500th of its time. */
#pragma once

#include "shim/shim.h"

/* In ticks. */
extern SHIM_THREAD_LOCAL uint64_t identity_check_due;

struct identity {
	uint32_t number; /* For the file, or 0 if there is none to be had. */
	uint32_t mode;   /* As in struct stat. */
};

struct identity identity_of(int fd);

/* Whether `fd` no longer has that number. For use once a check is due. */
bool identity_changed(int fd, uint32_t identity);
