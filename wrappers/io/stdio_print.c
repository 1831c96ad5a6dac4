/* The printf family on streams, narrow and wide, and the other wide writes. */
#include "wrappers/io/file_call.h"

#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <wchar.h>

/* ---- The bytes that wide characters become */

static ssize_t encoded_size(const wchar_t *text, size_t length)
{
	int saved_errno = errno;
	mbstate_t shift = { 0 };
	char bytes[MB_LEN_MAX];
	ssize_t size = 0;

	for (size_t i = 0; i < length; i++) {
		size_t one = (unsigned)text[i] < 0x80 ? 1 : wcrtomb(bytes, text[i], &shift);

		size += one == (size_t)-1 ? 1 : (ssize_t)one;
	}
	errno = saved_errno;
	return size;
}

/* wprintf counts characters, and they may have left the buffer. So they are formatted again. */
static ssize_t formatted_size(int length, const wchar_t *format, va_list list)
{
	if (length <= 0 || MB_CUR_MAX == 1)
		return length;

	int saved_errno = errno;
	wchar_t few[128];
	size_t room = (size_t)length + 1;
	wchar_t *text = room <= ARRAY_SIZE(few) ? few : memory_map(room * sizeof(*text));
	ssize_t size = length;

	if (text && vswprintf(text, room, format, list) == length)
		size = encoded_size(text, length);
	if (text && text != few)
		memory_unmap(text, room * sizeof(*text));
	errno = saved_errno;
	return size;
}

/* ---- printf */

/* `listed` is the form that takes a va_list, and `arguments` are its arguments. `moved` may use
 * `result` and a second list, `again`. */
#define PRINT_BODY(listed, shown, on, moved, arguments)                \
	struct file_call call;                                         \
	va_list again;                                                 \
	int result;                                                    \
                                                                       \
	if (file_has_descriptor(on)) {                                 \
		va_copy(again, list);                                  \
		span_enter(&call.span, STREAM_CALL(shown), CALL_SITE); \
		file_call_begin(&call, on, FILE_LOCKED);               \
		file_call_transfer(&call, IO_WRITE, IO_UNKNOWN);       \
		result = NEXT(listed) arguments;                       \
		file_call_end(&call, moved);                           \
		va_end(again);                                         \
	} else {                                                       \
		result = NEXT(listed) arguments;                       \
	}

#define PRINT_PAIR(variadic, listed, shown, on, moved, arguments, ...) \
	WRAPPER(int, listed, (__VA_ARGS__, va_list list))              \
	{                                                              \
		PRINT_BODY(listed, v##shown, on, moved, arguments)     \
		return result;                                         \
	}                                                              \
                                                                       \
	WRAPPER(int, variadic, (__VA_ARGS__, ...))                     \
	{                                                              \
		va_list list;                                          \
                                                                       \
		va_start(list, format);                                \
		PRINT_BODY(listed, shown, on, moved, arguments)        \
		va_end(list);                                          \
		return result;                                         \
	}

/* From printf: printf, fprintf, their checking forms, and the va_list form of each. */
#define PRINT_FAMILY(name, letter, moved)                                                       \
	PRINT_PAIR(name, v##name, name, stdout, moved, (format, list), const letter *format)    \
	PRINT_PAIR(f##name, vf##name, f##name, file, moved, (file, format, list), FILE *file,   \
		   const letter *format)                                                        \
	PRINT_PAIR(__##name##_chk, __v##name##_chk, name, stdout, moved, (level, format, list), \
		   int level, const letter *format)                                             \
	PRINT_PAIR(__f##name##_chk, __vf##name##_chk, f##name, file, moved,                     \
		   (file, level, format, list), FILE *file, int level, const letter *format)

PRINT_FAMILY(printf, char, result)
PRINT_FAMILY(wprintf, wchar_t, formatted_size(result, format, again))

/* ---- Wide characters and strings */

#define PUT_WIDE(name, options, on, parameters, arguments)                   \
	FILE_TRANSFER(wint_t, name, name, options, on, IO_WRITE, IO_UNKNOWN, \
		      result == WEOF ? -1 : encoded_size(&letter, 1), parameters, arguments)
#define PUT_WIDE_STRING(name, options)                                      \
	FILE_TRANSFER(int, name, name, options, file, IO_WRITE, IO_UNKNOWN, \
		      result < 0 ? -1 : encoded_size(text, wcslen(text)),   \
		      (const wchar_t *text, FILE *file), (text, file))

PUT_WIDE(fputwc, FILE_LOCKED, file, (wchar_t letter, FILE *file), (letter, file))
PUT_WIDE(putwc, FILE_LOCKED, file, (wchar_t letter, FILE *file), (letter, file))
PUT_WIDE(putwchar, FILE_LOCKED, stdout, (wchar_t letter), (letter))
PUT_WIDE(fputwc_unlocked, FILE_UNLOCKED, file, (wchar_t letter, FILE *file), (letter, file))
PUT_WIDE(putwc_unlocked, FILE_UNLOCKED, file, (wchar_t letter, FILE *file), (letter, file))
PUT_WIDE(putwchar_unlocked, FILE_UNLOCKED, stdout, (wchar_t letter), (letter))
PUT_WIDE_STRING(fputws, FILE_LOCKED)
PUT_WIDE_STRING(fputws_unlocked, FILE_UNLOCKED)
