/* Follows the queues of each io_uring that liburing drives.
 *
 * A program takes completions with inline code, which no wrapper sees. But an entry stays in the
 * queue until the kernel has gone round once more, so each call into the library reads what is new.
 * All of this keeps errno, and does nothing in a signal handler that has interrupted it. */
#pragma once

#include "wrappers/io/uring_layout.h"
#include "wrappers/io/wrapper.h"

void uring_opened(const struct liburing *ring);
void uring_closing(struct span *span, const struct liburing *ring);

/* Before a call that hands the prepared requests to the kernel, and after it. */
void uring_submitting(struct span *span, const struct liburing *ring);
void uring_submitted(struct span *span, const struct liburing *ring);

/* Before and after any other call. */
void uring_reap(struct span *span, const struct liburing *ring);

/* The kernel has put these descriptors into the ring's slots from `first` on. */
void uring_registered(const struct liburing *ring, uint32_t first, const int *fds, uint32_t count);
void uring_unregistered(const struct liburing *ring);

/* As the process ends. */
void uring_finish_all(void);
