/* The records of a call on a stdio stream.
 *
 * libc fills and empties a stream's buffer without passing through any wrapper, so bytes are
 * counted as they pass between the program and the buffer, once. Some pass with no record of their
 * own: getc_unlocked and putc_unlocked are compiled inline, and single bytes are not worth one.
 * The buffer's pointers show how many did, and they are added to the stream's next record.
 *
 * All of this keeps errno. */
#pragma once

#include "wrappers/io/transfer.h"

#include <pthread.h>
#include <stdio.h>

/* Bits of FILE's _flags. They are part of glibc's ABI, but its headers no longer name them. */
enum {
	FILE_FLAG_FOREIGN_BUFFER = 0x1,
	FILE_FLAG_UNBUFFERED = 0x2,
	FILE_FLAG_NO_READS = 0x4,
	FILE_FLAG_NO_WRITES = 0x8,
	FILE_FLAG_IN_BACKUP = 0x100,
	FILE_FLAG_LINE_BUFFERED = 0x200,
	FILE_FLAG_PUTTING = 0x800,
	FILE_FLAG_HAS_FILE = 0x2000,
};

/* glibc exports these but declares them in no header. Unlike pthread_cleanup_push, they need no
 * setjmp, and also run when a signal handler jumps out of the call. */
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*run)(void *), void *data);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int run);

#define STREAM_CALL(shown, ...) CALL(shown, INTERFACE_STDIO, ROLE_FILE_IO, ##__VA_ARGS__)
#define STREAM_METADATA_CALL(shown) CALL(shown, INTERFACE_STDIO, ROLE_FILE_IO_METADATA)

/* Memory and cookie streams have none. They do no I/O of their own, and are not recorded. */
SHIM_INLINE bool file_has_descriptor(const FILE *file)
{
	return likely(file) && (file->_flags & FILE_FLAG_HAS_FILE) && file->_fileno >= 0;
}

SHIM_INLINE bool file_holds_input(const FILE *file)
{
	return file->_IO_read_ptr < file->_IO_read_end;
}

/* Whether writing `byte` would go no further than the buffer. */
SHIM_INLINE bool file_would_hold(const FILE *file, int byte)
{
	const int filling_line = FILE_FLAG_LINE_BUFFERED | FILE_FLAG_PUTTING;

	if ((file->_flags & filling_line) == filling_line)
		return byte != '\n' && file->_IO_write_ptr < file->_IO_buf_end;
	return file->_IO_write_ptr < file->_IO_write_end;
}

enum file_option {
	FILE_UNLOCKED = 0,
	FILE_LOCKED = 1 << 0, /* The real call takes the stream's lock. */
	FILE_DEFERS = 1 << 1, /* Its bytes wait for the stream's next record. */
};

/* Missing before glibc 2.32. */
extern char __libc_single_threaded __attribute__((weak));

SHIM_INLINE bool file_needs_lock(const FILE *file, unsigned options)
{
	return (options & FILE_LOCKED) && !(&__libc_single_threaded && __libc_single_threaded) &&
	       !(file->_flags & _IO_USER_LOCK);
}

struct file_call {
	struct span span; /* Entered by the wrapper, or off. */
	FILE *file;
	struct cursor *cursors;
	enum io_mode mode;
	bool locked, defers, has_operation;
	struct _pthread_cleanup_buffer cleanup;
};

/* Locks the stream if the real call would, until file_call_end(), a jump or a cancellation. */
void file_call_begin(struct file_call *call, FILE *file, unsigned options);

/* Begins the call's one operation, if it has one. */
void file_call_transfer(struct file_call *call, enum io_mode mode, uint64_t requested);

/* Records the bytes that wait for a record, before the stream is flushed, moved or closed. */
void file_call_drain(struct file_call *call);

bool file_call_has_waiting_bytes(const struct file_call *call);

/* Takes away at most that many of them, and returns how many. A negative number gives them back. */
int64_t file_call_withdraw(struct file_call *call, enum io_mode mode, int64_t most);

/* The real call gave a byte back, which will be read again. */
void file_call_unread(struct file_call *call);

/* After the real call. These end the operation, if any, and unlock the stream. `bytes` is negative
 * if the call failed. Only the second also leaves the span. */
void file_call_release(struct file_call *call, ssize_t bytes);
void file_call_end(struct file_call *call, ssize_t bytes);

/* file_call_drain() for every stream that no other thread is using. */
void file_drain_all(struct span *span);

/* The same where nothing will be flushed: at _exit() or exec. Safe in a signal handler. */
void file_abandon_all(void);

/* Whether this process, or one that it was forked from, has used any stream. */
bool file_any_used(void);

/* Records the opening of `file`, which may be NULL, after the real call. `path` may be NULL. */
void file_opened(struct span *span, FILE *file, const char *path, const char *mode);

/* Forgets the streams on `fd`, when one is opened there. */
void file_forget(int fd);

/* A wrapper for a call on the stream `on`. `moved` gives the bytes, and may use `result`. */
#define FILE_TRANSFER(type, name, shown, options, on, mode, requested, moved, parameters, \
		      arguments)                                                          \
	WRAPPER(type, name, parameters)                                                   \
	{                                                                                 \
		struct file_call call;                                                    \
                                                                                          \
		if (!file_has_descriptor(on))                                             \
			return NEXT(name) arguments;                                      \
		span_enter(&call.span, STREAM_CALL(shown), CALL_SITE);                    \
		file_call_begin(&call, on, options);                                      \
		file_call_transfer(&call, mode, requested);                               \
		type result = NEXT(name) arguments;                                       \
		file_call_end(&call, moved);                                              \
		return result;                                                            \
	}
