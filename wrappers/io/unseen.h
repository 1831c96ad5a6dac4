/* Notices I/O that no wrapper can see, and tells the user of it. */
#pragma once

#include "wrappers/io/wrapper.h"

/* A thread gathers this many bytes before it adds them to the process's count. */
enum {
	UNSEEN_BATCH = 512
};

extern SHIM_THREAD_LOCAL uint64_t unseen_batch[IO_FLUSH + 1];

void unseen_add_batch(int fd, enum io_mode mode);

/* Counts bytes that passed through a wrapper, recorded or not. They are set against the kernel's
 * totals when the process ends. */
SHIM_INLINE void unseen_discount(int fd, enum io_mode mode, uint64_t bytes)
{
	if ((unseen_batch[mode] += bytes) >= UNSEEN_BATCH)
		unseen_add_batch(fd, mode);
}

void unseen_note_io_uring(void);
void unseen_check_for_io_uring(int fd);
/* Says whether the ring at `fd` is one whose operations are recorded. Under the process's lock. */
void unseen_watch_io_uring(int fd, bool is_watched);
void unseen_note_mapping(uint64_t bytes);

/* As the process ends, once all that the wrappers know has been counted. */
void unseen_look_for_any(void);
