/* The reads whose result does not tell how many bytes they took: the scanf family, and all wide
 * ones. A wide stream is charged with bytes as it fetches them, since it decodes ahead. */
#include "wrappers/io/file_call.h"

#include <stdarg.h>
#include <sys/ioctl.h>
#include <wchar.h>

enum {
	UNKNOWN_OFFSET = -1,
	/* With more than this in its buffer, a scanf is not expected to reach the file's end. */
	NEAR_REFILL = 256,
};

/* libc adds what it fetches to the stream's _offset, if it knows that. Where it does not, it is
 * lent an offset of 0 for the length of the call. It forgets the offset at the end of the file, so
 * a call that may get there first asks the kernel how much is left. */
struct scan {
	struct file_call call;
	bool is_wide, lent_offset, had_buffer;
	off_t offset;
	ssize_t buffered;
	int left_in_file;
	struct _pthread_cleanup_buffer cleanup;
};

enum scan_kind {
	SCAN_NARROW,
	SCAN_WIDE,
	SCAN_WIDE_LETTER,
};

static ssize_t buffered_in(const struct scan *scan)
{
	const FILE *file = scan->call.file;

	if (scan->is_wide || (file->_flags & FILE_FLAG_PUTTING))
		return 0;
	/* While it reads what ungetc pushed back, the buffer proper is set aside. */
	if (file->_flags & FILE_FLAG_IN_BACKUP)
		return file->_IO_read_end - file->_IO_read_ptr + file->_IO_save_end -
		       file->_IO_save_base;
	return file->_IO_read_end - file->_IO_read_ptr;
}

static void take_offset_back(void *data)
{
	const struct scan *scan = data;
	FILE *file = scan->call.file;
	/* A stream opened with "m" maps its file at the first read, and then relies on the offset.
	 */
	bool now_mapped = !scan->had_buffer && (file->_flags & FILE_FLAG_FOREIGN_BUFFER) &&
			  !(file->_flags & FILE_FLAG_UNBUFFERED);

	if (scan->lent_offset && !now_mapped)
		file->_offset = UNKNOWN_OFFSET;
}

static void scan_begin(struct scan *scan, FILE *file, enum scan_kind kind, unsigned options)
{
	file_call_begin(&scan->call, file, options);
	file_call_transfer(&scan->call, IO_READ, IO_UNKNOWN);
	scan->is_wide = kind != SCAN_NARROW;
	scan->buffered = buffered_in(scan);
	scan->left_in_file = 0;
	if (kind != SCAN_WIDE_LETTER && scan->buffered < NEAR_REFILL &&
	    !(file->_flags & _IO_EOF_SEEN))
		SYS(ioctl, file->_fileno, FIONREAD, &scan->left_in_file);
	scan->had_buffer = file->_IO_buf_base;
	scan->lent_offset = file->_offset == UNKNOWN_OFFSET;
	scan->offset = scan->lent_offset ? 0 : file->_offset;
	_pthread_cleanup_push(&scan->cleanup, take_offset_back, scan);
	file->_offset = scan->offset;
}

static void scan_end(struct scan *scan)
{
	off_t offset = scan->call.file->_offset;
	ssize_t fetched = offset == UNKNOWN_OFFSET ? scan->left_in_file : offset - scan->offset;
	ssize_t taken = scan->buffered + (fetched > 0 ? fetched : 0) - buffered_in(scan);

	_pthread_cleanup_pop(&scan->cleanup, true);
	file_call_end(&scan->call, taken > 0 ? taken : 0);
}

#define SCAN_BODY(type, name, shown, kind, options, on, arguments)          \
	struct scan scan;                                                   \
	type result;                                                        \
                                                                            \
	if (file_has_descriptor(on)) {                                      \
		span_enter(&scan.call.span, STREAM_CALL(shown), CALL_SITE); \
		scan_begin(&scan, on, kind, options);                       \
		result = NEXT(name) arguments;                              \
		scan_end(&scan);                                            \
	} else {                                                            \
		result = NEXT(name) arguments;                              \
	}

#define SCAN(type, name, shown, kind, options, on, parameters, arguments)  \
	WRAPPER(type, name, parameters)                                    \
	{                                                                  \
		SCAN_BODY(type, name, shown, kind, options, on, arguments) \
		return result;                                             \
	}

#define SCAN_PAIR(prefix, name, kind, on, arguments, ...)                                       \
	SCAN(int, prefix##v##name, v##name, kind, FILE_LOCKED, on, (__VA_ARGS__, va_list list), \
	     arguments)                                                                         \
                                                                                                \
	WRAPPER(int, prefix##name, (__VA_ARGS__, ...))                                          \
	{                                                                                       \
		va_list list;                                                                   \
                                                                                                \
		va_start(list, format);                                                         \
		SCAN_BODY(int, prefix##v##name, name, kind, FILE_LOCKED, on, arguments)         \
		va_end(list);                                                                   \
		return result;                                                                  \
	}

/* glibc has a family for each C standard that changed what a format means. */
#define SCAN_FAMILY(prefix)                                                                \
	SCAN_PAIR(prefix, scanf, SCAN_NARROW, stdin, (format, list), const char *format)   \
	SCAN_PAIR(prefix, fscanf, SCAN_NARROW, file, (file, format, list), FILE *file,     \
		  const char *format)                                                      \
	SCAN_PAIR(prefix, wscanf, SCAN_WIDE, stdin, (format, list), const wchar_t *format) \
	SCAN_PAIR(prefix, fwscanf, SCAN_WIDE, file, (file, format, list), FILE *file,      \
		  const wchar_t *format)

SCAN_FAMILY()
SCAN_FAMILY(__isoc99_)
SCAN_FAMILY(__isoc23_)

#define GET_WIDE(name, options, on, parameters, arguments) \
	SCAN(wint_t, name, name, SCAN_WIDE_LETTER, options, on, parameters, arguments)
#define GET_WIDE_STRING(name, options)                                   \
	SCAN(wchar_t *, name, name, SCAN_WIDE, options, file,            \
	     (wchar_t * line, int size, FILE *file), (line, size, file)) \
	SCAN(wchar_t *, __##name##_chk, name, SCAN_WIDE, options, file,  \
	     (wchar_t * line, size_t room, int size, FILE *file), (line, room, size, file))

GET_WIDE(fgetwc, FILE_LOCKED, file, (FILE * file), (file))
GET_WIDE(getwc, FILE_LOCKED, file, (FILE * file), (file))
GET_WIDE(getwchar, FILE_LOCKED, stdin, (void), ())
GET_WIDE(fgetwc_unlocked, FILE_UNLOCKED, file, (FILE * file), (file))
GET_WIDE(getwc_unlocked, FILE_UNLOCKED, file, (FILE * file), (file))
GET_WIDE(getwchar_unlocked, FILE_UNLOCKED, stdin, (void), ())
GET_WIDE_STRING(fgetws, FILE_LOCKED)
GET_WIDE_STRING(fgetws_unlocked, FILE_UNLOCKED)
