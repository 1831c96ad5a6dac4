/* The calls that open, flush, position and close streams. */
#include "wrappers/io/file_call.h"
#include "wrappers/io/lookups.h"

#include <fcntl.h>

/* ---- Opening and closing */

static int flags_of(const char *mode)
{
	size_t length = strcspn(mode, ",");
	int flags = *mode == 'r' ? 0 : O_CREAT | (*mode == 'a' ? O_APPEND : O_TRUNC);

	if (memchr(mode, '+', length))
		flags |= O_RDWR;
	else if (*mode != 'r')
		flags |= O_WRONLY;
	if (memchr(mode, 'x', length))
		flags |= O_EXCL;
	return memchr(mode, 'e', length) ? flags | O_CLOEXEC : flags;
}

void file_opened(struct span *span, FILE *file, const char *path, const char *mode)
{
	if (!file_has_descriptor(file))
		return;
	file_forget(file->_fileno);
	descriptor_opened(span, file->_fileno,
			  (struct opening){ flags_of(mode), AT_FDCWD, path, true });
}

static FILE *finish_opening(struct span *span, FILE *file, const char *path, const char *mode)
{
	span_returned(span);
	if (!file)
		lookup_put_path(span, AT_FDCWD, path, true);
	file_opened(span, file, path, mode);
	span_leave(span);
	return file;
}

static void stdio_closing(struct span *span, FILE *file)
{
	struct file_call call = { .span = *span };

	if (!file_has_descriptor(file))
		return;
	file_call_begin(&call, file, FILE_LOCKED);
	file_call_drain(&call);
	file_call_release(&call, 0);
	file_forget(file->_fileno);
	descriptor_closing(span, file->_fileno);
}

#define OPEN(name, path, mode, parameters, arguments)                           \
	WRAPPER(FILE *, name, parameters)                                       \
	{                                                                       \
		struct span span;                                               \
                                                                                \
		span_enter(&span, STREAM_METADATA_CALL(name), CALL_SITE);       \
		return finish_opening(&span, NEXT(name) arguments, path, mode); \
	}

OPEN(fopen, path, mode, (const char *path, const char *mode), (path, mode))
OPEN(fopen64, path, mode, (const char *path, const char *mode), (path, mode))
OPEN(tmpfile, NULL, "w+x", (void), ())
OPEN(tmpfile64, NULL, "w+x", (void), ())

#define REOPEN(name)                                                                    \
	WRAPPER(FILE *, name, (const char *path, const char *mode, FILE *file))         \
	{                                                                               \
		struct span span;                                                       \
                                                                                        \
		span_enter(&span, STREAM_METADATA_CALL(name), CALL_SITE);               \
		stdio_closing(&span, file);                                             \
		return finish_opening(&span, NEXT(name)(path, mode, file), path, mode); \
	}

REOPEN(freopen)
REOPEN(freopen64)

WRAPPER(FILE *, fdopen, (int fd, const char *mode))
{
	struct span span;

	span_enter(&span, STREAM_METADATA_CALL(fdopen), CALL_SITE);

	FILE *file = NEXT(fdopen)(fd, mode);
	span_returned(&span);
	if (file)
		descriptor_gained_stream(&span, fd);
	span_leave(&span);
	return file;
}

/* pclose and endmntent close a stream from inside libc. */
#define CLOSE(name)                                                       \
	WRAPPER(int, name, (FILE * file))                                 \
	{                                                                 \
		struct span span;                                         \
                                                                          \
		if (!file_has_descriptor(file))                           \
			return NEXT(name)(file);                          \
		span_enter(&span, STREAM_METADATA_CALL(name), CALL_SITE); \
		stdio_closing(&span, file);                               \
		int result = NEXT(name)(file);                            \
		span_finish(&span);                                       \
		return result;                                            \
	}

CLOSE(fclose)
CLOSE(pclose)
CLOSE(endmntent)

/* ---- Flushing */

/* For fflush(NULL) and the like. The second round finds where the pointers went. */
#define FLUSH_ALL(name, arguments)                               \
	({                                                       \
		struct span span;                                \
                                                                 \
		span_enter(&span, STREAM_CALL(name), CALL_SITE); \
		file_drain_all(&span);                           \
		int flushed = NEXT(name) arguments;              \
		span_returned(&span);                            \
		file_drain_all(&span);                           \
		span_leave(&span);                               \
		flushed;                                         \
	})

#define FLUSH(name, options)                                          \
	WRAPPER(int, name, (FILE * file))                             \
	{                                                             \
		struct file_call call;                                \
                                                                      \
		if (!file)                                            \
			return FLUSH_ALL(name, (NULL));               \
		if (!file_has_descriptor(file))                       \
			return NEXT(name)(file);                      \
		span_enter(&call.span, STREAM_CALL(name), CALL_SITE); \
		file_call_begin(&call, file, options);                \
		file_call_drain(&call);                               \
		file_call_transfer(&call, IO_FLUSH, IO_UNKNOWN);      \
		int result = NEXT(name)(file);                        \
		file_call_end(&call, -1);                             \
		return result;                                        \
	}

FLUSH(fflush, FILE_LOCKED)
FLUSH(fflush_unlocked, FILE_UNLOCKED)

/* Despite its name, it closes no descriptor. */
WRAPPER(int, fcloseall, (void))
{
	return FLUSH_ALL(fcloseall, ());
}

/* ---- Positioning */

static void begin_moving(struct file_call *call, FILE *file)
{
	file_call_begin(call, file, FILE_LOCKED);
	file_call_drain(call);
}

/* A seek that succeeds leaves the descriptor's offset in the stream, and no output pending. */
static void end_seek(struct file_call *call, bool succeeded, off_t offset, int whence)
{
	const FILE *file = call->file;

	span_returned(&call->span);
	/* libc reads from the start of the block that holds the new position. */
	if (succeeded && file->_IO_read_ptr > file->_IO_read_base && file->_mode <= 0)
		unseen_discount(file->_fileno, IO_READ, file->_IO_read_ptr - file->_IO_read_base);
	if (succeeded && span_recorded(&call->span)) {
		struct io_seek seek = { descriptor_handle(&call->span, file->_fileno,
							  IO_LAYER_STDIO),
					whence, offset, IO_UNKNOWN };

		if (file->_offset >= 0 && file->_mode <= 0)
			seek.result = file->_offset - (file->_IO_read_end - file->_IO_read_ptr);
		span_put(&call->span, EVENT_IO_SEEK, &seek, sizeof seek);
	}
	file_call_release(call, 0);
	span_leave(&call->span);
}

#define SEEK(name, offset, whence, parameters, arguments)                      \
	WRAPPER(int, name, parameters)                                         \
	{                                                                      \
		struct file_call call;                                         \
                                                                               \
		if (!file_has_descriptor(file))                                \
			return NEXT(name) arguments;                           \
		span_enter(&call.span, STREAM_METADATA_CALL(name), CALL_SITE); \
		begin_moving(&call, file);                                     \
		int result = NEXT(name) arguments;                             \
		end_seek(&call, !result, offset, whence);                      \
		return result;                                                 \
	}

SEEK(fseek, offset, whence, (FILE * file, long offset, int whence), (file, offset, whence))
SEEK(fseeko, offset, whence, (FILE * file, off_t offset, int whence), (file, offset, whence))
SEEK(fseeko64, offset, whence, (FILE * file, off_t offset, int whence), (file, offset, whence))
SEEK(fsetpos, position->__pos, SEEK_SET, (FILE * file, const fpos_t *position), (file, position))
SEEK(fsetpos64, position->__pos, SEEK_SET, (FILE * file, const fpos_t *position), (file, position))

WRAPPER(void, rewind, (FILE * file))
{
	struct file_call call;

	if (!file_has_descriptor(file)) {
		NEXT(rewind)(file);
		return;
	}
	span_enter(&call.span, STREAM_METADATA_CALL(rewind), CALL_SITE);
	begin_moving(&call, file);
	NEXT(rewind)(file);
	end_seek(&call, file->_offset >= 0, 0, SEEK_SET);
}
