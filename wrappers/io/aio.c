/* POSIX asynchronous I/O. libc's helper threads do the work without passing through any wrapper. */
#include "wrappers/io/async.h"
#include "wrappers/pthread/notifications.h"
#include "wrappers/sampling/tick_signal.h"

#include <aio.h>

static void issue(struct span *span, const struct aiocb *block, enum io_mode mode)
{
	/* The block's last operation is over, whether or not the program ever asked. */
	async_finish_unasked(span, block);
	async_issue(span, block, block->aio_fildes, mode, block->aio_nbytes, block->aio_offset);
}

static void finish_if_over(struct span *span, const struct aiocb *block)
{
	int error = block ? __atomic_load_n(&block->__error_code, __ATOMIC_ACQUIRE) : EINPROGRESS;

	if (error != EINPROGRESS)
		async_finish(span, block, error ? -error : block->__return_value);
}

#define ISSUE(name, mode, parameters, arguments)               \
	WRAPPER(int, name, parameters)                         \
	{                                                      \
		struct span span;                              \
                                                               \
		span_enter(&span, DATA_CALL(name), CALL_SITE); \
		issue(&span, block, mode);                     \
		int result = NEXT(name) arguments;             \
		tick_signal_keep();                            \
		span_returned(&span);                          \
		if (result)                                    \
			async_finish(&span, block, -errno);    \
		span_leave(&span);                             \
		return result;                                 \
	}

/* A call that may show that some of `count` operations are over. */
#define OBSERVE(type, name, flags, blocks, count, parameters, arguments)                     \
	WRAPPER(type, name, parameters)                                                      \
	{                                                                                    \
		struct span span;                                                            \
                                                                                             \
		span_enter(&span, CALL(name, INTERFACE_IO, ROLE_FILE_IO, flags), CALL_SITE); \
		type result = NEXT(name) arguments;                                          \
		span_returned(&span);                                                        \
		for (int i = 0; i < count; i++)                                              \
			finish_if_over(&span, (blocks)[i]);                                  \
		span_leave(&span);                                                           \
		return result;                                                               \
	}

static bool transfers(const struct aiocb *block)
{
	return block && (block->aio_lio_opcode == LIO_READ || block->aio_lio_opcode == LIO_WRITE);
}

/* Without LIO_WAIT, a notification may already have freed the blocks when the call returns. */
#define LIST(name)                                                                                 \
	WRAPPER(int, name, (int how, struct aiocb *const *blocks, int count, void *notice))        \
	{                                                                                          \
		struct span span;                                                                  \
                                                                                                   \
		span_enter(&span, DATA_CALL(name), CALL_SITE);                                     \
		for (int i = 0; i < count; i++)                                                    \
			if (transfers(blocks[i]))                                                  \
				issue(&span, blocks[i],                                            \
				      blocks[i]->aio_lio_opcode == LIO_READ ? IO_READ : IO_WRITE); \
		struct sigevent copy;                                                              \
		int result = NEXT(name)(how, blocks, count,                                        \
					how == LIO_NOWAIT ? notification_relayed(notice, &copy)    \
							  : notice);                               \
		span_returned(&span);                                                              \
		for (int i = 0; how == LIO_WAIT && i < count; i++)                                 \
			finish_if_over(&span, blocks[i]);                                          \
		span_leave(&span);                                                                 \
		return result;                                                                     \
	}

#define AIO_FAMILY(suffix)                                                                    \
	ISSUE(aio_read##suffix, IO_READ, (struct aiocb * block), (block))                     \
	ISSUE(aio_write##suffix, IO_WRITE, (struct aiocb * block), (block))                   \
	ISSUE(aio_fsync##suffix, IO_FLUSH, (int how, struct aiocb *block), (how, block))      \
	LIST(lio_listio##suffix)                                                              \
	OBSERVE(int, aio_error##suffix, CALL_MAY_THROTTLE, &block, (result != EINPROGRESS),   \
		(const struct aiocb *block), (block))                                         \
	OBSERVE(ssize_t, aio_return##suffix, 0, &block, 1, (struct aiocb * block), (block))   \
	OBSERVE(int, aio_cancel##suffix, 0, &block, (result == AIO_CANCELED),                 \
		(int fd, struct aiocb *block), (fd, block))                                   \
	OBSERVE(int, aio_suspend##suffix, 0, blocks, count,                                   \
		(const struct aiocb *const *blocks, int count, const struct timespec *limit), \
		(blocks, count, limit))

AIO_FAMILY()
AIO_FAMILY(64)

#ifdef __x86_64__
#define LIST_VERSIONS(name)                                                                        \
	SHIM_EXPORT __typeof__(wrap_##name) tracerun_earlier_##name __attribute__((alias(#name))); \
	CURRENT_VERSION(name, "GLIBC_2.34");                                                       \
	EARLIER_VERSION(tracerun_earlier_##name, name, "GLIBC_2.4");                               \
	PASS_ON_FIRST_VERSION(name, (int how, void *blocks, int count, void *notice),              \
			      (how, blocks, count, notice))

LIST_VERSIONS(lio_listio);
LIST_VERSIONS(lio_listio64);
#endif
