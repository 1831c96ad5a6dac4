/* The calls that move bytes through a descriptor, or force them to storage. */
#include "wrappers/io/transfer.h"

#include <stdarg.h>
#include <sys/eventfd.h>
#include <sys/uio.h>

#define SIZED(name, shown, mode, offset, parameters, arguments) \
	TRANSFER(DATA_CALL(shown), ssize_t, name, parameters, arguments, mode, size, offset, result)

SIZED(read, read, IO_READ, IO_UNKNOWN, (int fd, void *data, size_t size), (fd, data, size))
SIZED(write, write, IO_WRITE, IO_UNKNOWN, (int fd, const void *data, size_t size), (fd, data, size))
SIZED(pread, pread, IO_READ, at, (int fd, void *data, size_t size, off_t at), (fd, data, size, at))
SIZED(pread64, pread64, IO_READ, at, (int fd, void *data, size_t size, off_t at),
      (fd, data, size, at))
SIZED(pwrite, pwrite, IO_WRITE, at, (int fd, const void *data, size_t size, off_t at),
      (fd, data, size, at))
SIZED(pwrite64, pwrite64, IO_WRITE, at, (int fd, const void *data, size_t size, off_t at),
      (fd, data, size, at))
SIZED(__read_chk, read, IO_READ, IO_UNKNOWN, (int fd, void *data, size_t size, size_t room),
      (fd, data, size, room))
SIZED(__pread_chk, pread, IO_READ, at, (int fd, void *data, size_t size, off_t at, size_t room),
      (fd, data, size, at, room))
SIZED(__pread64_chk, pread64, IO_READ, at, (int fd, void *data, size_t size, off_t at, size_t room),
      (fd, data, size, at, room))

/* libc reads and writes for these without passing through the wrappers above. */
#define COUNTER(name, shown, mode, parameters)                                                  \
	TRANSFER(DATA_CALL(shown), int, name, parameters, (fd, value), mode, sizeof(eventfd_t), \
		 IO_UNKNOWN, result ? -1 : (ssize_t)sizeof(eventfd_t))

COUNTER(eventfd_read, read, IO_READ, (int fd, eventfd_t *value))
COUNTER(eventfd_write, write, IO_WRITE, (int fd, eventfd_t value))

/* The size asked for stays unknown: only the kernel can read the vector without risk of a fault. */
#define VECTORED(name, mode, offset, parameters, arguments)                                       \
	TRANSFER(DATA_CALL(name), ssize_t, name, parameters, arguments, mode, IO_UNKNOWN, offset, \
		 result)
#define VECTOR int fd, const struct iovec *parts, int count

VECTORED(readv, IO_READ, IO_UNKNOWN, (VECTOR), (fd, parts, count))
VECTORED(writev, IO_WRITE, IO_UNKNOWN, (VECTOR), (fd, parts, count))
VECTORED(preadv, IO_READ, at, (VECTOR, off_t at), (fd, parts, count, at))
VECTORED(preadv64, IO_READ, at, (VECTOR, off_t at), (fd, parts, count, at))
VECTORED(pwritev, IO_WRITE, at, (VECTOR, off_t at), (fd, parts, count, at))
VECTORED(pwritev64, IO_WRITE, at, (VECTOR, off_t at), (fd, parts, count, at))
VECTORED(preadv2, IO_READ, at, (VECTOR, off_t at, int flags), (fd, parts, count, at, flags))
VECTORED(preadv64v2, IO_READ, at, (VECTOR, off_t at, int flags), (fd, parts, count, at, flags))
VECTORED(pwritev2, IO_WRITE, at, (VECTOR, off_t at, int flags), (fd, parts, count, at, flags))
VECTORED(pwritev64v2, IO_WRITE, at, (VECTOR, off_t at, int flags), (fd, parts, count, at, flags))

#define FLUSH(name, parameters, arguments)                                                \
	TRANSFER(DATA_CALL(name), int, name, parameters, arguments, IO_FLUSH, IO_UNKNOWN, \
		 IO_UNKNOWN, -1)

FLUSH(fsync, (int fd), (fd))
FLUSH(fdatasync, (int fd), (fd))
FLUSH(syncfs, (int fd), (fd))
FLUSH(sync_file_range, (int fd, off_t at, off_t size, unsigned flags), (fd, at, size, flags))

WRAPPER(void, sync, (void))
{
	struct span span;

	span_enter(&span, DATA_CALL(sync), CALL_SITE);
	NEXT(sync)();
	span_finish(&span);
}

/* libc writes these without passing through write(). */
#define PRINT(name, shown, parameters, arguments)                                          \
	TRANSFER(DATA_CALL(shown), int, name, parameters, arguments, IO_WRITE, IO_UNKNOWN, \
		 IO_UNKNOWN, result)
#define PRINT_VARIADIC(name, parameters, listed, arguments)                  \
	WRAPPER(int, name, parameters)                                       \
	{                                                                    \
		struct span span;                                            \
		va_list list;                                                \
                                                                             \
		descriptor_enter(&span, DATA_CALL(dprintf), CALL_SITE, fd);  \
		transfer_begin(&span, fd, IO_WRITE, IO_UNKNOWN, IO_UNKNOWN); \
		va_start(list, format);                                      \
		int result = NEXT(listed) arguments;                         \
		va_end(list);                                                \
		transfer_finish(&span, fd, IO_WRITE, result);                \
		return result;                                               \
	}

PRINT(vdprintf, vdprintf, (int fd, const char *format, va_list list), (fd, format, list))
PRINT(__vdprintf_chk, vdprintf, (int fd, int level, const char *format, va_list list),
      (fd, level, format, list))
PRINT_VARIADIC(dprintf, (int fd, const char *format, ...), vdprintf, (fd, format, list))
PRINT_VARIADIC(__dprintf_chk, (int fd, int level, const char *format, ...), __vdprintf_chk,
	       (fd, level, format, list))
