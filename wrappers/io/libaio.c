/* Linux's own asynchronous I/O, as libaio and liburing offer it. Neither library is linked. */
#include "wrappers/io/async.h"
#include "wrappers/io/unseen.h"

#include <linux/aio_abi.h>

/* Names as plain as io_submit may belong to any library, with any arguments. Those of another are
 * passed on unread, in all six registers. */
static bool libaio_is_loaded(void)
{
	static struct real_slot hallmark = { .name = "io_queue_init" };

	return real_address(&hallmark);
}

/* A program that probes for these names finds ours even where no library defines them. */
#define FORWARD(name, ...) (NEXT(name) ? NEXT(name)(__VA_ARGS__) : -ENOSYS)

#define SPARE_PARAMETERS long fourth, long fifth, long sixth
#define SPARE_ARGUMENTS fourth, fifth, sixth

static void issue(struct span *span, const struct iocb *block)
{
	int fd = (int)block->aio_fildes;

	switch (block->aio_lio_opcode) {
	case IOCB_CMD_PREAD:
		async_issue(span, block, fd, IO_READ, block->aio_nbytes, block->aio_offset);
		break;
	case IOCB_CMD_PWRITE:
		async_issue(span, block, fd, IO_WRITE, block->aio_nbytes, block->aio_offset);
		break;
	case IOCB_CMD_PREADV:
		async_issue(span, block, fd, IO_READ, IO_UNKNOWN, block->aio_offset);
		break;
	case IOCB_CMD_PWRITEV:
		async_issue(span, block, fd, IO_WRITE, IO_UNKNOWN, block->aio_offset);
		break;
	case IOCB_CMD_FSYNC:
	case IOCB_CMD_FDSYNC:
		async_issue(span, block, fd, IO_FLUSH, IO_UNKNOWN, IO_UNKNOWN);
		break;
	}
}

WRAPPER(long, io_submit, (void *context, long count, struct iocb **blocks, SPARE_PARAMETERS))
{
	struct span span;

	if (!libaio_is_loaded() || !blocks)
		return FORWARD(io_submit, context, count, blocks, SPARE_ARGUMENTS);
	span_enter(&span, DATA_CALL(io_submit), CALL_SITE);
	for (long i = 0; i < count; i++)
		if (blocks[i])
			issue(&span, blocks[i]);

	int accepted = (int)NEXT(io_submit)(context, count, blocks, SPARE_ARGUMENTS);
	span_returned(&span);
	for (long i = accepted > 0 ? accepted : 0; i < count; i++)
		async_finish(&span, blocks[i], -ECANCELED);
	span_leave(&span);
	return accepted;
}

#define REAP(name)                                                                            \
	WRAPPER(long, name,                                                                   \
		(void *context, long fewest, long most, struct io_event *events, void *limit, \
		 void *mask))                                                                 \
	{                                                                                     \
		struct span span;                                                             \
                                                                                              \
		if (!libaio_is_loaded())                                                      \
			return FORWARD(name, context, fewest, most, events, limit, mask);     \
		span_enter(&span, CALL(name, INTERFACE_IO, ROLE_FILE_IO, CALL_MAY_THROTTLE),  \
			   CALL_SITE);                                                        \
		if (fewest)                                                                   \
			keep_if_counted(&span);                                               \
		int count = (int)NEXT(name)(context, fewest, most, events, limit, mask);      \
		span_returned(&span);                                                         \
		for (int i = 0; i < count; i++)                                               \
			async_finish(&span, (void *)(uintptr_t)events[i].obj, events[i].res); \
		span_leave(&span);                                                            \
		return count;                                                                 \
	}

REAP(io_getevents)
REAP(io_pgetevents)

/* liburing makes its system calls inline, so its set-up is all that can be seen. */
#define RING_SETUP(name)                                                             \
	WRAPPER(long, name, (long first, long second, long third, SPARE_PARAMETERS)) \
	{                                                                            \
		long result = FORWARD(name, first, second, third, SPARE_ARGUMENTS);  \
                                                                                     \
		if ((int)result >= 0)                                                \
			unseen_note_io_uring();                                      \
		return result;                                                       \
	}

RING_SETUP(io_uring_queue_init)
RING_SETUP(io_uring_queue_init_params)
RING_SETUP(io_uring_queue_init_mem)
