/* The records of a call that moves bytes. Like spans, these keep errno and need no checks. */
#pragma once

#include "wrappers/io/descriptors.h"
#include "wrappers/io/unseen.h"

/* The operations whose tracing weighs most beside their own cost take a single word. */
SHIM_INLINE bool transfer_is_small(struct io_begin begin)
{
	return begin.mode != IO_FLUSH && begin.offset == IO_UNKNOWN &&
	       begin.requested < 1 << IO_SMALL_BITS &&
	       begin.handle <= RECORD_MAX_ARGUMENT >> IO_SMALL_BITS;
}

/* Does nothing for handle 0. The converter then ignores the end too. */
SHIM_INLINE void transfer_put_begin(struct span *span, struct io_begin begin)
{
	if (unlikely(!begin.handle))
		return;
	if (transfer_is_small(begin))
		span_put_word(span,
			      begin.mode == IO_READ ? EVENT_IO_BEGIN_READ : EVENT_IO_BEGIN_WRITE,
			      begin.handle << IO_SMALL_BITS | (uint32_t)begin.requested);
	else if (begin.offset == IO_UNKNOWN)
		span_put(span, EVENT_IO_BEGIN, &begin, offsetof(struct io_begin, offset));
	else
		span_put(span, EVENT_IO_BEGIN, &begin, sizeof begin);
}

SHIM_INLINE void transfer_put_end(struct span *span, uint64_t bytes)
{
	if (likely(bytes <= RECORD_MAX_ARGUMENT))
		span_put_word(span, EVENT_IO_END, (uint32_t)bytes);
	else
		span_put(span, EVENT_IO_END_LONG, &bytes, sizeof bytes);
}

SHIM_INLINE void transfer_begin(struct span *span, int fd, enum io_mode mode, uint64_t requested,
				uint64_t offset)
{
	if (span_recorded(span))
		transfer_put_begin(span,
				   (struct io_begin){ descriptor_handle(span, fd, IO_LAYER_POSIX),
						      mode, requested, offset });
}

/* Ends the operation and leaves the span. `bytes` is negative if the call failed. */
SHIM_INLINE void transfer_finish(struct span *span, int fd, enum io_mode mode, ssize_t bytes)
{
	span_returned(span);
	transfer_put_end(span, bytes < 0 ? IO_UNKNOWN : (uint64_t)bytes);
	span_leave(span);
	if (likely(bytes > 0))
		unseen_discount(fd, mode, bytes);
}

/* A wrapper with a parameter `fd`. `moved` gives the bytes, and may use `result`. */
#define TRANSFER(call, type, name, parameters, arguments, mode, requested, offset, moved) \
	WRAPPER(type, name, parameters)                                                   \
	{                                                                                 \
		struct span span;                                                         \
                                                                                          \
		descriptor_enter(&span, call, CALL_SITE, fd);                             \
		transfer_begin(&span, fd, mode, requested, offset);                       \
		type result = NEXT(name) arguments;                                       \
		transfer_finish(&span, fd, mode, moved);                                  \
		return result;                                                            \
	}
