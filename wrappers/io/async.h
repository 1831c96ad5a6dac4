/* Asynchronous operations, from the call that issues one to the call, in any thread, that first
 * learns of its end. Each is known by the address of its control block, which is not trusted again:
 * by then the program may have freed it or closed its descriptor. All of this keeps errno. */
#pragma once

#include "wrappers/io/wrapper.h"

/* Before the real call, since the operation may end in another thread before that returns. */
void async_issue(struct span *span, const void *block, int fd, enum io_mode mode, uint64_t size,
		 uint64_t offset);

/* The same on a handle, which is 0 if the span is not recorded. */
void async_issue_on(struct span *span, const void *block, struct io_begin operation);

/* `result` is the bytes moved, or a negative errno. Does nothing if the operation is not known to
 * be in flight. A span that was only counted is recorded after all. */
void async_finish(struct span *span, const void *block, int64_t result);

/* Ends a POSIX operation whose result the program never asked for, as its block is used again. */
void async_finish_unasked(struct span *span, const void *block);

/* Gives up on an operation whose result is lost, and tells the user. */
void async_abandon(const void *block);

/* Ends all that are left as the process ends, like async_finish_unasked(). */
void async_finish_all(void);
