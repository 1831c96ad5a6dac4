/* The calls that have the kernel move bytes between two descriptors: a read of one and a write of
 * the other. Their offsets lie behind pointers that may be bad, so they are left out. */
#include "wrappers/io/transfer.h"

#include <fcntl.h>
#include <sys/uio.h>

static void copy_begin(struct span *span, int from, int to, size_t size)
{
	if (!span_recorded(span))
		return;

	struct io_copy copy = {
		{ descriptor_handle(span, from, IO_LAYER_POSIX), IO_READ, size, IO_UNKNOWN },
		{ descriptor_handle(span, to, IO_LAYER_POSIX), IO_WRITE, size, IO_UNKNOWN },
	};
	span_put(span, EVENT_IO_BEGIN_COPY, &copy, sizeof copy);
}

#define COPY(name, parameters, arguments)                       \
	WRAPPER(ssize_t, name, parameters)                      \
	{                                                       \
		struct span span;                               \
                                                                \
		span_enter(&span, DATA_CALL(name), CALL_SITE);  \
		copy_begin(&span, from, to, size);              \
		ssize_t result = NEXT(name) arguments;          \
		transfer_finish(&span, to, IO_WRITE, result);   \
		if (result > 0)                                 \
			unseen_discount(from, IO_READ, result); \
		return result;                                  \
	}

COPY(sendfile, (int to, int from, off_t *at, size_t size), (to, from, at, size))
COPY(sendfile64, (int to, int from, off_t *at, size_t size), (to, from, at, size))
COPY(copy_file_range, (int from, off_t *from_at, int to, off_t *to_at, size_t size, unsigned flags),
     (from, from_at, to, to_at, size, flags))
COPY(splice, (int from, off_t *from_at, int to, off_t *to_at, size_t size, unsigned flags),
     (from, from_at, to, to_at, size, flags))

/* tee leaves the bytes in its source, to be counted when they are read. */
TRANSFER(DATA_CALL(tee), ssize_t, tee, (int from, int fd, size_t size, unsigned flags),
	 (from, fd, size, flags), IO_WRITE, size, IO_UNKNOWN, result)

/* The end of the pipe decides which way the bytes go. */
WRAPPER(ssize_t, vmsplice, (int fd, const struct iovec *parts, size_t count, unsigned flags))
{
	enum io_mode mode = (SYS(fcntl, fd, F_GETFL) & O_ACCMODE) == O_RDONLY ? IO_READ : IO_WRITE;
	struct span span;

	descriptor_enter(&span, DATA_CALL(vmsplice), CALL_SITE, fd);
	transfer_begin(&span, fd, mode, IO_UNKNOWN, IO_UNKNOWN);

	ssize_t result = NEXT(vmsplice)(fd, parts, count, flags);
	transfer_finish(&span, fd, mode, result);
	return result;
}
