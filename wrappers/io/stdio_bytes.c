/* The calls that move one byte. While the buffer can serve them they leave no I/O record, and the
 * throttle may reduce them to a count; the call that reaches the file reports all their bytes. */
#include "wrappers/io/file_call.h"

/* The buffer's pointer alone accounts for a byte that takes the inline path. `moved` may use
 * `result`. */
#define BYTE(name, options, on, mode, inline_path, buffered, moved, parameters, arguments) \
	WRAPPER(int, name, parameters)                                                     \
	{                                                                                  \
		struct span span;                                                          \
		struct file_call call;                                                     \
		int result;                                                                \
                                                                                           \
		if (!file_has_descriptor(on))                                              \
			return NEXT(name) arguments;                                       \
		span_enter(&span, STREAM_CALL(name, CALL_MAY_THROTTLE), CALL_SITE);        \
		if (likely((inline_path) && !file_needs_lock(on, options))) {              \
			result = NEXT(name) arguments;                                     \
			span_finish(&span);                                                \
			return result;                                                     \
		}                                                                          \
		call.span = span;                                                          \
		file_call_begin(&call, on, (buffered) ? options | FILE_DEFERS : options);  \
		file_call_transfer(&call, mode, 1);                                        \
		result = NEXT(name) arguments;                                             \
		file_call_end(&call, moved);                                               \
		return result;                                                             \
	}

#define GET(name, options, on, parameters, arguments)                                \
	BYTE(name, options, on, IO_READ, file_holds_input(on), file_holds_input(on), \
	     result != EOF, parameters, arguments)
#define PUT(name, options, on, parameters, arguments)                            \
	BYTE(name, options, on, IO_WRITE, on->_IO_write_ptr < on->_IO_write_end, \
	     file_would_hold(on, byte), result == EOF ? -1 : 1, parameters, arguments)

GET(fgetc, FILE_LOCKED, file, (FILE * file), (file))
GET(getc, FILE_LOCKED, file, (FILE * file), (file))
GET(_IO_getc, FILE_LOCKED, file, (FILE * file), (file))
GET(getchar, FILE_LOCKED, stdin, (void), ())
GET(fgetc_unlocked, FILE_UNLOCKED, file, (FILE * file), (file))
GET(getc_unlocked, FILE_UNLOCKED, file, (FILE * file), (file))
GET(getchar_unlocked, FILE_UNLOCKED, stdin, (void), ())

PUT(fputc, FILE_LOCKED, file, (int byte, FILE *file), (byte, file))
PUT(putc, FILE_LOCKED, file, (int byte, FILE *file), (byte, file))
PUT(_IO_putc, FILE_LOCKED, file, (int byte, FILE *file), (byte, file))
PUT(putchar, FILE_LOCKED, stdout, (int byte), (byte))
PUT(fputc_unlocked, FILE_UNLOCKED, file, (int byte, FILE *file), (byte, file))
PUT(putc_unlocked, FILE_UNLOCKED, file, (int byte, FILE *file), (byte, file))
PUT(putchar_unlocked, FILE_UNLOCKED, stdout, (int byte), (byte))

/* What the inline forms call when the buffer is empty or full. */
BYTE(__uflow, FILE_UNLOCKED, file, IO_READ, false, false, result != EOF, (FILE * file), (file))
BYTE(__underflow, FILE_UNLOCKED, file, IO_READ, false, false, 0, (FILE * file), (file))
BYTE(__overflow, FILE_UNLOCKED, file, IO_WRITE, false, byte != EOF && file_would_hold(file, byte),
     result == EOF ? -1 : byte != EOF, (FILE * file, int byte), (file, byte))

/* It does no I/O, so it is not recorded; but its byte must not be counted twice. */
WRAPPER(int, ungetc, (int byte, FILE *file))
{
	struct file_call call;

	if (!file_has_descriptor(file))
		return NEXT(ungetc)(byte, file);
	call.span.state = SPAN_OFF;
	file_call_begin(&call, file, FILE_LOCKED);

	int result = NEXT(ungetc)(byte, file);
	if (result != EOF)
		file_call_unread(&call);
	file_call_release(&call, 0);
	return result;
}
