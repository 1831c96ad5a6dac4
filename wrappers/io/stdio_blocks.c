/* The calls that move blocks, lines and strings. */
#include "wrappers/io/file_call.h"

/* ---- Blocks. One of a single byte is treated as getc and putc are. */

static size_t product(size_t size, size_t count)
{
	size_t bytes;

	return __builtin_mul_overflow(size, count, &bytes) ? 0 : bytes;
}

/* The real call is asked for bytes, as libc itself would, so that a partial last item counts. */
#define BLOCK(name, shown, options, mode, buffered, parameters, arguments)                   \
	WRAPPER(size_t, name, parameters)                                                    \
	{                                                                                    \
		size_t bytes = product(size, count), item = size;                            \
		struct file_call call;                                                       \
                                                                                             \
		if (!file_has_descriptor(file) || !bytes)                                    \
			return NEXT(name) arguments;                                         \
		span_enter(&call.span, STREAM_CALL(shown, CALL_MAY_THROTTLE), CALL_SITE);    \
		file_call_begin(&call, file,                                                 \
				bytes == 1 && (buffered) ? options | FILE_DEFERS : options); \
		file_call_transfer(&call, mode, bytes);                                      \
		size = 1;                                                                    \
		count = bytes;                                                               \
		size_t moved = NEXT(name) arguments;                                         \
		file_call_end(&call, moved);                                                 \
		return moved / item;                                                         \
	}

#define READ_BLOCK(name, options)                                                             \
	BLOCK(name, name, options, IO_READ, file_holds_input(file),                           \
	      (void *data, size_t size, size_t count, FILE *file), (data, size, count, file)) \
	BLOCK(__##name##_chk, name, options, IO_READ, file_holds_input(file),                 \
	      (void *data, size_t room, size_t size, size_t count, FILE *file),               \
	      (data, room, size, count, file))
#define WRITE_BLOCK(name, options)                                         \
	BLOCK(name, name, options, IO_WRITE, file_would_hold(file, *data), \
	      (const char *data, size_t size, size_t count, FILE *file),   \
	      (data, size, count, file))

READ_BLOCK(fread, FILE_LOCKED)
READ_BLOCK(fread_unlocked, FILE_UNLOCKED)
WRITE_BLOCK(fwrite, FILE_LOCKED)
WRITE_BLOCK(fwrite_unlocked, FILE_UNLOCKED)

/* A word may equal EOF, so only the stream's flags tell of failure. */
#define WORD_MOVED \
	(result == EOF && (file->_flags & (_IO_EOF_SEEN | _IO_ERR_SEEN)) ? 0 : sizeof(int))

FILE_TRANSFER(int, getw, getw, FILE_LOCKED, file, IO_READ, sizeof(int), WORD_MOVED, (FILE * file),
	      (file))
FILE_TRANSFER(int, putw, putw, FILE_LOCKED, file, IO_WRITE, sizeof(int), WORD_MOVED,
	      (int word, FILE *file), (word, file))

/* ---- Lines and strings */

#define GET_STRING(name, options)                                                          \
	FILE_TRANSFER(char *, name, name, options, file, IO_READ, size > 0 ? size - 1 : 0, \
		      result ? strlen(line) : 0, (char *line, int size, FILE *file),       \
		      (line, size, file))                                                  \
	FILE_TRANSFER(char *, __##name##_chk, name, options, file, IO_READ,                \
		      size > 0 ? size - 1 : 0, result ? strlen(line) : 0,                  \
		      (char *line, size_t room, int size, FILE *file), (line, room, size, file))
#define GET_LINE(name, shown, parameters, arguments)                                \
	FILE_TRANSFER(ssize_t, name, shown, FILE_LOCKED, file, IO_READ, IO_UNKNOWN, \
		      result < 0 ? 0 : result, parameters, arguments)
#define PUT_STRING(name, options, on, bytes, parameters, arguments)  \
	FILE_TRANSFER(int, name, name, options, on, IO_WRITE, bytes, \
		      result < 0 ? -1 : (ssize_t)(bytes), parameters, arguments)

GET_STRING(fgets, FILE_LOCKED)
GET_STRING(fgets_unlocked, FILE_UNLOCKED)
GET_LINE(getline, getline, (char **line, size_t *room, FILE *file), (line, room, file))
GET_LINE(getdelim, getdelim, (char **line, size_t *room, int end, FILE *file),
	 (line, room, end, file))
/* Optimised programs call this for getline. */
GET_LINE(__getdelim, getline, (char **line, size_t *room, int end, FILE *file),
	 (line, room, end, file))
PUT_STRING(fputs, FILE_LOCKED, file, strlen(text), (const char *text, FILE *file), (text, file))
PUT_STRING(fputs_unlocked, FILE_UNLOCKED, file, strlen(text), (const char *text, FILE *file),
	   (text, file))
PUT_STRING(puts, FILE_LOCKED, stdout, strlen(text) + 1, (const char *text), (text))
