/* The requests under way on one io_uring. A completion names its request only by the program's
 * `user_data`, which need not be unique. The caller holds the ring's lock. */
#pragma once

#include "wrappers/io/uring_layout.h"
#include "wrappers/io/wrapper.h"

enum {
	URING_BUCKETS = 4096
};

/* All zero, it is empty. */
struct uring_requests {
	struct uring_bucket {
		struct uring_pending *oldest, *newest;
	} buckets[URING_BUCKETS]; /* By user_data. */
	uint32_t count;
	struct uring_pending *spare;
	struct map slots; /* The handles of registered files, by slot plus 1. */
};

void uring_requests_add(struct uring_requests *requests, struct span *span,
			const struct uring_request *request);
void uring_requests_complete(struct uring_requests *requests, struct span *span,
			     const struct uring_completion *completion);

/* Gives up on all of them. */
void uring_requests_abandon(struct uring_requests *requests);

/* The kernel has put these descriptors into the slots from `first` on. */
void uring_requests_register(struct uring_requests *requests, uint32_t first, const int *fds,
			     uint32_t count);
