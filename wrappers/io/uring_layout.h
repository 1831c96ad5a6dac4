/* What is read of the kernel's queues and of liburing 2's `struct io_uring`. Both are fixed, since
 * programs have code of liburing's header compiled in. Old systems have neither header. */
#pragma once

#include <stdint.h>

enum uring_opcode {
	URING_READV = 1,
	URING_WRITEV = 2,
	URING_FSYNC = 3,
	URING_READ_FIXED = 4,
	URING_WRITE_FIXED = 5,
	URING_SYNC_FILE_RANGE = 8,
	URING_SENDMSG = 9,
	URING_RECVMSG = 10,
	URING_OPENAT = 18,
	URING_CLOSE = 19,
	URING_FILES_UPDATE = 20,
	URING_READ = 22,
	URING_WRITE = 23,
	URING_SEND = 26,
	URING_RECV = 27,
	URING_OPENAT2 = 28,
	URING_SPLICE = 30,
	URING_SEND_ZC = 47,
	URING_SENDMSG_ZC = 48,
	URING_READ_MULTISHOT = 49,
	URING_READV_FIXED = 60,
	URING_WRITEV_FIXED = 61,
};

enum {
	/* Flags of a request: */
	URING_FIXED_FILE = 1 << 0, /* Its `fd` is a slot of the ring's own table. */
	URING_SILENT_SUCCESS = 1 << 6,
	/* Of a completion: */
	URING_MORE = 1 << 1,
	URING_NOTIFICATION = 1 << 3,
	/* Of a ring: */
	URING_WIDE_REQUESTS = 1 << 10,
	URING_WIDE_COMPLETIONS = 1 << 11,
	URING_FIRST_UNKNOWN_FLAG = 1 << 18, /* From here on, entries differ in size or order. */

	URING_KEEP_SLOT = -2, /* In place of a descriptor. */
};

#define URING_ANY_SLOT UINT32_MAX
#define URING_SPLICE_FROM_SLOT (UINT32_C(1) << 31)

struct uring_request {
	uint8_t opcode, flags;
	uint16_t priority;
	int32_t fd;
	uint64_t offset;
	uint64_t address; /* Of a splice, the offset to read at. */
	uint32_t length, opcode_flags;
	uint64_t user_data;
	uint32_t unused;
	uint32_t other_file; /* The slot to open into, plus 1; or what a splice reads. */
	uint64_t unused_too[2];
};

struct uring_completion {
	uint64_t user_data;
	int32_t result;
	uint32_t flags;
};

/* The pointers lead into memory that the kernel shares. */
struct liburing {
	struct {
		const uint32_t *head, *tail, *mask;
		const void *unused[4];
		const struct uring_request *entries;
		uint32_t flushed, prepared;
		uint64_t unused_too[4];
	} requests;
	struct {
		const uint32_t *head, *tail, *mask;
		const void *unused[3];
		const struct uring_completion *entries;
		uint64_t unused_too[4];
	} completions;
	uint32_t flags;
	int32_t fd;
};

_Static_assert(sizeof(struct uring_request) == 64 && sizeof(struct liburing) == 200,
	       "as in the headers");
