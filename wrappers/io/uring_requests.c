#include "wrappers/io/uring_requests.h"

#include "wrappers/io/async.h"
#include "wrappers/io/descriptors.h"
#include "wrappers/io/intern.h"
#include "wrappers/io/names.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/uio.h>

enum {
	MOST_PENDING = 1 << 17,
	MOST_COMPARED = 64, /* Of those with one user_data. */
	PAGE = 4096,
};

struct uring_pending {
	struct uring_pending *next;
	uint64_t user_data;
	/* A splice has two. Their addresses are their keys in async.h. */
	struct io_begin operations[2];
	uint8_t operation_count;
	bool repeats;           /* It may complete many times. */
	uint32_t opened_handle; /* For the slot that its result names; or 0. */
};

/* ---- Registered files. Each has a handle of its own, since it outlives its descriptor. */

static uint32_t handle_for_slot(uint32_t file)
{
	return intern_handle((struct io_handle_definition){
		.file = file, .descriptor = -1, .found_flags = O_RDWR, .found_open = true });
}

void uring_requests_register(struct uring_requests *requests, uint32_t first, const int *fds,
			     uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		if (fds[i] != URING_KEEP_SLOT)
			map_set(&requests->slots, (uintptr_t)first + i + 1,
				fds[i] < 0
					? 0
					: handle_for_slot(name_descriptor(fds[i], AT_FDCWD, NULL)));
}

static uint32_t handle_of(const struct uring_requests *requests, const struct span *span, int fd,
			  bool is_slot)
{
	if (!span_recorded(span))
		return 0;
	if (!is_slot)
		return descriptor_handle(span, fd, IO_LAYER_POSIX);
	return (uint32_t)map_get(&requests->slots, (uintptr_t)(uint32_t)fd + 1)
		       ?: handle_for_slot(intern_file("a registered file of io_uring"));
}

/* The kernel has not checked a request's pointers yet. */
static bool can_read(uintptr_t start, size_t size)
{
	for (uintptr_t page = start / PAGE; page * PAGE < start + size; page++)
		if (!memory_is_readable(page * PAGE))
			return false;
	return start < start + size;
}

static bool can_read_path(const char *path)
{
	size_t rest = PAGE - (uintptr_t)path % PAGE;

	return can_read((uintptr_t)path, 1) &&
	       (strnlen(path, rest) < rest || can_read((uintptr_t)path + rest, 1));
}

static void open_into_slot(struct uring_requests *requests, struct uring_pending *pending,
			   const struct uring_request *request)
{
	const char *path = (const char *)request->address;
	uint32_t handle = can_read_path(path) ? handle_for_slot(name_path(request->fd, path)) : 0;

	if (request->other_file == URING_ANY_SLOT)
		pending->opened_handle = handle;
	else
		map_set(&requests->slots, request->other_file, handle);
}

static void change_files(struct uring_requests *requests, struct uring_pending *pending,
			 const struct uring_request *request)
{
	bool opens = request->opcode == URING_OPENAT || request->opcode == URING_OPENAT2;

	if (opens && request->other_file)
		open_into_slot(requests, pending, request);
	else if (request->opcode == URING_CLOSE && request->other_file)
		map_set(&requests->slots, request->other_file, 0);
	else if (request->opcode == URING_CLOSE)
		descriptors_lost((unsigned)request->fd, (unsigned)request->fd);
	else if (request->opcode == URING_FILES_UPDATE &&
		 (uint32_t)request->offset != URING_ANY_SLOT &&
		 can_read(request->address, request->length * sizeof(int)))
		uring_requests_register(requests, (uint32_t)request->offset,
					(const int *)request->address, request->length);
}

/* ---- Requests */

static uint64_t size_of_vector(const struct uring_request *request)
{
	const struct iovec *parts = (const struct iovec *)request->address;
	uint64_t size = 0;

	if (request->length > IOV_MAX ||
	    !can_read(request->address, request->length * sizeof *parts))
		return IO_UNKNOWN;
	for (uint32_t i = 0; i < request->length; i++)
		size += parts[i].iov_len;
	return size;
}

/* Returns false if it moves no bytes and forces none to storage. */
static bool describe(const struct uring_request *request, struct io_begin *operation)
{
	enum {
		MOVES = 1,
		WRITES = 2,
		SIZED = 4,
		PLACED = 8,
		FLUSHES = 16,
		VECTORED = 32
	};
	static const uint8_t traits[UINT8_MAX + 1] = {
		[URING_READ] = MOVES | SIZED | PLACED,
		[URING_READ_FIXED] = MOVES | SIZED | PLACED,
		[URING_READV] = MOVES | PLACED | VECTORED,
		[URING_READV_FIXED] = MOVES | PLACED | VECTORED,
		[URING_READ_MULTISHOT] = MOVES,
		[URING_RECV] = MOVES,
		[URING_RECVMSG] = MOVES,
		[URING_WRITE] = WRITES | SIZED | PLACED,
		[URING_WRITE_FIXED] = WRITES | SIZED | PLACED,
		[URING_SPLICE] = WRITES | SIZED | PLACED,
		[URING_WRITEV] = WRITES | PLACED | VECTORED,
		[URING_WRITEV_FIXED] = WRITES | PLACED | VECTORED,
		[URING_SEND] = WRITES | SIZED,
		[URING_SEND_ZC] = WRITES | SIZED,
		[URING_SENDMSG] = WRITES,
		[URING_SENDMSG_ZC] = WRITES,
		[URING_FSYNC] = FLUSHES,
		[URING_SYNC_FILE_RANGE] = FLUSHES,
	};
	unsigned own = traits[request->opcode];

	*operation = (struct io_begin){ .mode = own & FLUSHES  ? IO_FLUSH
						: own & WRITES ? IO_WRITE
							       : IO_READ,
					.requested = own & SIZED      ? request->length
						     : own & VECTORED ? size_of_vector(request)
								      : IO_UNKNOWN,
					.offset = own & PLACED ? request->offset : IO_UNKNOWN };
	return own;
}

static struct uring_bucket *bucket_of(struct uring_requests *requests, uint64_t user_data)
{
	return &requests->buckets[(user_data * UINT64_C(0x9e3779b97f4a7c15) >> 32) % URING_BUCKETS];
}

static void issue(struct span *span, struct uring_pending *pending)
{
	for (int i = 0; i < pending->operation_count; i++)
		async_issue_on(span, &pending->operations[i], pending->operations[i]);
}

static void finish(struct span *span, struct uring_pending *pending, int64_t result)
{
	for (int i = 0; i < pending->operation_count; i++)
		async_finish(span, &pending->operations[i], result);
}

static void release(struct uring_requests *requests, struct uring_pending *pending)
{
	pending->next = requests->spare;
	requests->spare = pending;
}

static void fill(struct uring_requests *requests, struct span *span, struct uring_pending *pending,
		 const struct uring_request *request)
{
	*pending = (struct uring_pending){ .user_data = request->user_data,
					   .repeats = request->opcode != URING_SEND_ZC &&
						      request->opcode != URING_SENDMSG_ZC };
	if (!describe(request, pending->operations)) {
		change_files(requests, pending, request);
		return;
	}
	pending->operations[pending->operation_count++].handle =
		handle_of(requests, span, request->fd, request->flags & URING_FIXED_FILE);
	if (request->opcode == URING_SPLICE)
		pending->operations[pending->operation_count++] = (struct io_begin){
			handle_of(requests, span, (int)request->other_file,
				  request->opcode_flags & URING_SPLICE_FROM_SLOT),
			IO_READ, request->length, request->address
		};
}

void uring_requests_add(struct uring_requests *requests, struct span *span,
			const struct uring_request *request)
{
	if (requests->count == MOST_PENDING)
		uring_requests_abandon(requests);

	struct uring_pending *pending = requests->spare ?: arena_take(sizeof *pending);
	struct uring_bucket *bucket = bucket_of(requests, request->user_data);

	if (!pending)
		return;
	requests->spare = pending->next;
	fill(requests, span, pending, request);
	issue(span, pending);
	/* Only a failure would be heard of. */
	if (request->flags & URING_SILENT_SUCCESS) {
		if (pending->operations->requested != IO_UNKNOWN ||
		    pending->operations->mode == IO_FLUSH)
			finish(span, pending, request->length);
		async_abandon(pending->operations);
		release(requests, pending);
		return;
	}
	*(bucket->newest ? &bucket->newest->next : &bucket->oldest) = pending;
	bucket->newest = pending;
	requests->count++;
}

/* 2 if that is just the result which it should have, 1 if it may have it, and else 0. */
static int fit_of(const struct uring_pending *pending, int32_t result)
{
	const struct io_begin *operation = pending->operations;
	uint64_t expected =
		pending->operation_count && operation->mode != IO_FLUSH ? operation->requested : 0;

	return (uint64_t)result == expected ? 2 : result < 0 || (uint64_t)result < expected;
}

/* The oldest that fits best. `before` gets the one in front of it, or NULL. */
static struct uring_pending *find(const struct uring_bucket *bucket,
				  const struct uring_completion *completion,
				  struct uring_pending **before)
{
	struct uring_pending *best = NULL, *previous = NULL;
	int best_fit = -1, left = MOST_COMPARED;

	for (struct uring_pending *at = bucket->oldest; at && left && best_fit < 2;
	     previous = at, at = at->next) {
		if (at->user_data != completion->user_data)
			continue;
		left--;
		if (fit_of(at, completion->result) > best_fit) {
			best_fit = fit_of(at, completion->result);
			best = at;
			*before = previous;
		}
	}
	return best;
}

void uring_requests_complete(struct uring_requests *requests, struct span *span,
			     const struct uring_completion *completion)
{
	struct uring_bucket *bucket = bucket_of(requests, completion->user_data);
	struct uring_pending *before = NULL, *pending = find(bucket, completion, &before);

	if (!pending || (completion->flags & URING_NOTIFICATION))
		return;
	finish(span, pending, completion->result);
	if (pending->opened_handle && completion->result >= 0)
		map_set(&requests->slots, (uintptr_t)completion->result + 1,
			pending->opened_handle);
	if (pending->repeats && (completion->flags & URING_MORE)) {
		issue(span, pending);
		return;
	}
	*(before ? &before->next : &bucket->oldest) = pending->next;
	if (bucket->newest == pending)
		bucket->newest = before;
	release(requests, pending);
	requests->count--;
}

void uring_requests_abandon(struct uring_requests *requests)
{
	for (struct uring_bucket *bucket = requests->buckets; requests->count; bucket++) {
		for (struct uring_pending *pending; (pending = bucket->oldest); requests->count--) {
			bucket->oldest = pending->next;
			for (int i = 0; i < pending->operation_count; i++)
				async_abandon(&pending->operations[i]);
			release(requests, pending);
		}
		bucket->newest = NULL;
	}
}
