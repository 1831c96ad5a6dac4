#include "wrappers/io/file_call.h"

/* One direction of the stream on a descriptor, guarded by that stream's lock. */
struct cursor {
	const char *mark; /* Where the buffer's pointer stood after the last wrapped call. */
	int64_t waiting;  /* Bytes for the next record. Negative after an ungetc. */
};

/* A pair for each descriptor, by enum io_mode. A forked child keeps them, with the buffers. */
static struct fd_array cursor_pairs;

/* One descriptor may have a stream for each direction, and each must keep to its own cursor. */
static struct cursor *cursor_of(const struct file_call *call, enum io_mode mode)
{
	int refusal = mode == IO_READ ? FILE_FLAG_NO_READS : FILE_FLAG_NO_WRITES;

	if (!call->cursors || mode == IO_FLUSH || (call->file->_flags & refusal))
		return NULL;
	return &call->cursors[mode];
}

static const char *position_of(const FILE *file, enum io_mode mode)
{
	return mode == IO_READ ? file->_IO_read_ptr : file->_IO_write_ptr;
}

/* A mark outside the used part of the buffer is stale: libc has worked on the stream by itself. */
static void catch_up(const struct file_call *call, enum io_mode mode)
{
	const FILE *file = call->file;
	struct cursor *cursor = cursor_of(call, mode);
	uintptr_t base = (uintptr_t)(mode == IO_READ ? file->_IO_read_base : file->_IO_write_base);
	uintptr_t position = (uintptr_t)position_of(file, mode);
	uintptr_t mark = cursor ? (uintptr_t)cursor->mark : 0;
	bool is_wide = file->_mode > 0;

	if (!mark || mark < base || mark >= position || is_wide)
		return;
	cursor->mark = (const char *)position;
	cursor->waiting += (int64_t)(position - mark);
	unseen_discount(file->_fileno, mode, position - mark);
}

static void unlock(void *file)
{
	funlockfile(file);
}

void file_call_begin(struct file_call *call, FILE *file, unsigned options)
{
	call->file = file;
	call->cursors = fd_array_at(&cursor_pairs, file->_fileno, 2 * sizeof(struct cursor));
	call->mode = IO_FLUSH;
	call->has_operation = false;
	call->defers = (options & FILE_DEFERS) && call->cursors;
	call->locked = file_needs_lock(file, options);
	if (!call->defers)
		keep_if_counted(&call->span);
	if (call->locked) {
		flockfile(file);
		_pthread_cleanup_push(&call->cleanup, unlock, file);
	}
	catch_up(call, IO_READ);
	catch_up(call, IO_WRITE);
}

static void put_begin(struct file_call *call, enum io_mode mode, uint64_t requested)
{
	if (!span_recorded(&call->span))
		return;

	uint32_t handle = descriptor_handle(&call->span, call->file->_fileno, IO_LAYER_STDIO);
	transfer_put_begin(&call->span, (struct io_begin){ handle, mode, requested, IO_UNKNOWN });
}

void file_call_transfer(struct file_call *call, enum io_mode mode, uint64_t requested)
{
	const struct cursor *cursor = cursor_of(call, mode);

	call->mode = mode;
	if (call->defers)
		return;
	if (cursor && cursor->waiting > 0 && requested != IO_UNKNOWN)
		requested += cursor->waiting;
	put_begin(call, mode, requested);
	call->has_operation = true;
}

void file_call_drain(struct file_call *call)
{
	const FILE *file = call->file;

	/* The kernel has counted what was read ahead, and the program may now never take it. */
	if (file_holds_input(file) && file->_mode <= 0)
		unseen_discount(file->_fileno, IO_READ, file->_IO_read_end - file->_IO_read_ptr);
	for (enum io_mode mode = IO_READ; mode <= IO_WRITE; mode++) {
		struct cursor *cursor = cursor_of(call, mode);

		if (cursor && cursor->waiting > 0) {
			put_begin(call, mode, cursor->waiting);
			transfer_put_end(&call->span, cursor->waiting);
		}
		if (cursor)
			cursor->waiting = 0;
	}
}

void file_call_unread(struct file_call *call)
{
	struct cursor *cursor = cursor_of(call, IO_READ);

	if (cursor)
		cursor->waiting--;
}

/* The bytes for this call's record, with those that waited for one. */
static uint64_t settle(struct file_call *call, ssize_t bytes)
{
	struct cursor none = { 0 }, *cursor = cursor_of(call, call->mode) ?: &none;
	int64_t total = cursor->waiting + (bytes > 0 ? bytes : 0);

	cursor->waiting = call->defers || total < 0 ? total : 0;
	if (total > 0)
		return total;
	return bytes < 0 ? IO_UNKNOWN : 0;
}

void file_call_release(struct file_call *call, ssize_t bytes)
{
	uint64_t recorded = settle(call, bytes);

	if (call->has_operation)
		transfer_put_end(&call->span, recorded);
	if (bytes > 0)
		unseen_discount(call->file->_fileno, call->mode, bytes);
	for (enum io_mode mode = IO_READ; mode <= IO_WRITE; mode++) {
		struct cursor *cursor = cursor_of(call, mode);

		if (cursor)
			cursor->mark = position_of(call->file, mode);
	}
	if (call->locked)
		_pthread_cleanup_pop(&call->cleanup, true);
}

void file_call_end(struct file_call *call, ssize_t bytes)
{
	span_returned(&call->span);
	file_call_release(call, bytes);
	span_leave(&call->span);
}

void file_forget(int fd)
{
	struct cursor *pair = fd_array_peek(&cursor_pairs, fd, 2 * sizeof(*pair));

	if (pair)
		pair[IO_READ] = pair[IO_WRITE] = (struct cursor){ 0 };
}

bool file_call_has_waiting_bytes(const struct file_call *call)
{
	for (enum io_mode mode = IO_READ; mode <= IO_WRITE; mode++) {
		const struct cursor *cursor = cursor_of(call, mode);

		if (cursor && cursor->waiting > 0)
			return true;
	}
	return false;
}

int64_t file_call_withdraw(struct file_call *call, enum io_mode mode, int64_t most)
{
	struct cursor *cursor = cursor_of(call, mode);

	if (!cursor || cursor->waiting < 0)
		return 0;

	int64_t bytes = cursor->waiting < most ? cursor->waiting : most;
	cursor->waiting -= bytes;
	return bytes;
}

bool file_any_used(void)
{
	for (unsigned page = 0; page < FD_PAGES; page++)
		if (__atomic_load_n(&cursor_pairs.pages[page], __ATOMIC_RELAXED))
			return true;
	return false;
}
