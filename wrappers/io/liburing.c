/* The calls of liburing 2 that enter the kernel. That library is not linked. */
#include "wrappers/io/uring.h"

/* Every argument is a number or a pointer. No call has more than these. */
#define AFTER_RING long b, long c, long d, long e, long f
#define SAME ring, b, c, d, e, f

#define WRAP(name, parameters)                               \
	static int wrap_##name parameters;                   \
	NAMED_WRAPPER(liburing_wrappers, name, wrap_##name); \
	static int wrap_##name parameters

/* The library calls its own functions, and for some builds mmap and close. */
#define QUIETLY(call)                                          \
	({                                                     \
		struct mute earlier = span_mute(INTERFACE_IO); \
		int quiet_result = call;                       \
		span_unmute(earlier);                          \
		quiet_result;                                  \
	})

#define SET_UP(name)                                                              \
	WRAP(name, (long entries, struct liburing *ring, long c, long d, long e)) \
	{                                                                         \
		__typeof__(&wrap_##name) real = this_redirect->target;            \
		struct span span;                                                 \
                                                                                  \
		span_enter(&span, METADATA_CALL(name), CALL_SITE);                \
		int result = QUIETLY(real(entries, ring, c, d, e));               \
		span_finish(&span);                                               \
		if (result >= 0)                                                  \
			uring_opened(ring);                                       \
		return result;                                                    \
	}

SET_UP(io_uring_queue_init)
SET_UP(io_uring_queue_init_params)
SET_UP(io_uring_queue_init_mem)

/* `waits` says whether a call that is only counted is recorded after all. */
#define AROUND(name, call, waits, before, after)                       \
	WRAP(name, (struct liburing * ring, AFTER_RING))               \
	{                                                              \
		__typeof__(&wrap_##name) real = this_redirect->target; \
		struct span span;                                      \
                                                                       \
		if (span_muted(INTERFACE_IO))                          \
			return real(SAME);                             \
		span_enter(&span, call, CALL_SITE);                    \
		if (waits)                                             \
			keep_if_counted(&span);                        \
		before(&span, ring);                                   \
		int result = QUIETLY(real(SAME));                      \
		span_returned(&span);                                  \
		after(&span, ring);                                    \
		span_leave(&span);                                     \
		return result;                                         \
	}

#define NOTHING(span, ring)
#define SUBMIT(name) AROUND(name, DATA_CALL(name), true, uring_submitting, uring_submitted)
#define REAP(name, shown, waits)                                                        \
	AROUND(name, CALL(shown, INTERFACE_IO, ROLE_FILE_IO, CALL_MAY_THROTTLE), waits, \
	       uring_reap, uring_reap)

AROUND(io_uring_queue_exit, METADATA_CALL(io_uring_queue_exit), true, uring_closing, NOTHING)
SUBMIT(io_uring_submit)
SUBMIT(io_uring_submit_and_wait)
SUBMIT(io_uring_submit_and_wait_timeout)
SUBMIT(io_uring_submit_and_wait_min_timeout)
SUBMIT(io_uring_submit_and_wait_reg)
SUBMIT(io_uring_submit_and_get_events)
REAP(__io_uring_get_cqe, io_uring_wait_cqe, (unsigned)d)
REAP(io_uring_wait_cqes, io_uring_wait_cqes, true)
REAP(io_uring_wait_cqes_min_timeout, io_uring_wait_cqes_min_timeout, true)
REAP(io_uring_wait_cqe_timeout, io_uring_wait_cqe_timeout, true)
REAP(io_uring_peek_batch_cqe, io_uring_peek_batch_cqe, false)
REAP(io_uring_get_events, io_uring_get_events, false)

/* `effect` follows a success, and may use `result`. */
#define REGISTER(name, effect)                                                        \
	WRAP(name, (struct liburing * ring, AFTER_RING))                              \
	{                                                                             \
		int result = ((__typeof__(&wrap_##name))this_redirect->target)(SAME); \
                                                                                      \
		if (result >= 0)                                                      \
			effect;                                                       \
		return result;                                                        \
	}

REGISTER(io_uring_register_files, uring_registered(ring, 0, (int *)b, c))
REGISTER(io_uring_register_files_tags, uring_registered(ring, 0, (int *)b, d))
REGISTER(io_uring_register_files_update, uring_registered(ring, b, (int *)c, result))
REGISTER(io_uring_register_files_update_tag, uring_registered(ring, b, (int *)c, result))
REGISTER(io_uring_unregister_files, uring_unregistered(ring))

static const void *find_wrapper(const char *name)
{
	return text_starts_with(name, "io_uring_") || text_starts_with(name, "__io_uring_")
		       ? FIND_NAMED_WRAPPER(liburing_wrappers, name)
		       : NULL;
}

/* Before version 2, the library had another layout. */
static void *enter_liburing(struct redirect *redirect)
{
	const struct named_wrapper *wrapper = redirect->row;

	if (real_find_in(object_map_at(redirect->target), "__io_uring_sqring_wait") &&
	    (settings.interfaces & INTERFACE_IO))
		return redirect_with_details(redirect, wrapper->function);
	return redirect_to(redirect, redirect->target);
}

OPTIONAL_INTERFACE(find_wrapper, enter_liburing);
