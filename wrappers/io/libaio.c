/* Linux's own asynchronous I/O, as libaio offers it. That library is not linked. */
#include "wrappers/io/async.h"

#include <linux/aio_abi.h>

/* Starts the definition of a wrapper. */
#define OPTIONAL(type, name, parameters)                   \
	static type wrap_##name parameters;                \
	NAMED_WRAPPER(libaio_wrappers, name, wrap_##name); \
	static type wrap_##name parameters

static const void *find_wrapper(const char *name)
{
	return text_starts_with(name, "io_") ? FIND_NAMED_WRAPPER(libaio_wrappers, name) : NULL;
}

/* Names as plain as io_submit may belong to any library, with any arguments. A wrapper calls the
 * first definition, so a second copy of the library goes unwrapped too. */
static void *enter_libaio(struct redirect *redirect)
{
	const struct named_wrapper *wrapper = redirect->row;
	const struct link_map *library = object_map_at(redirect->target);
	bool known = real_find_in(library, "io_queue_init");

	return redirect_to(redirect, known && real_find(wrapper->name) == redirect->target
					     ? wrapper->function
					     : redirect->target);
}

OPTIONAL_INTERFACE(find_wrapper, enter_libaio);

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

OPTIONAL(int, io_submit, (void *context, long count, struct iocb **blocks))
{
	struct span span;

	if (!blocks)
		return NEXT(io_submit)(context, count, blocks);
	span_enter(&span, DATA_CALL(io_submit), CALL_SITE);
	for (long i = 0; i < count; i++)
		if (blocks[i])
			issue(&span, blocks[i]);

	int accepted = NEXT(io_submit)(context, count, blocks);
	span_returned(&span);
	for (long i = accepted > 0 ? accepted : 0; i < count; i++)
		async_finish(&span, blocks[i], !i && accepted < 0 ? accepted : -ECANCELED);
	span_leave(&span);
	return accepted;
}

#define REAP(name)                                                                             \
	OPTIONAL(int, name,                                                                    \
		 (void *context, long fewest, long most, struct io_event *events, void *limit, \
		  void *mask))                                                                 \
	{                                                                                      \
		struct span span;                                                              \
                                                                                               \
		span_enter(&span, CALL(name, INTERFACE_IO, ROLE_FILE_IO, CALL_MAY_THROTTLE),   \
			   CALL_SITE);                                                         \
		if (fewest)                                                                    \
			keep_if_counted(&span);                                                \
		int count = NEXT(name)(context, fewest, most, events, limit, mask);            \
		span_returned(&span);                                                          \
		for (int i = 0; i < count; i++)                                                \
			async_finish(&span, (void *)(uintptr_t)events[i].obj, events[i].res);  \
		span_leave(&span);                                                             \
		return count;                                                                  \
	}

REAP(io_getevents)
REAP(io_pgetevents)
