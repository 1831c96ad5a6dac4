/* Sleeps, and waits for descriptors. */
#include "wrappers/io/wrapper.h"

#include <sys/time.h>

#define SLEEP(type, name, parameters, arguments) \
	PLAIN(CALL(name, INTERFACE_WAIT, ROLE_WRAPPER), type, name, parameters, arguments)

SLEEP(unsigned, sleep, (unsigned seconds), (seconds))
SLEEP(int, usleep, (useconds_t microseconds), (microseconds))
SLEEP(int, nanosleep, (const struct timespec *time, struct timespec *left), (time, left))
SLEEP(int, thrd_sleep, (const struct timespec *time, struct timespec *left), (time, left))
SLEEP(int, clock_nanosleep,
      (clockid_t clock, int flags, const struct timespec *time, struct timespec *left),
      (clock, flags, time, left))
SLEEP(int, pause, (void), ())

/* The throttle may leave out only a call that could not block and found nothing. */
#define POLL(name, shown, may_block, parameters, arguments)                                     \
	WRAPPER(int, name, parameters)                                                          \
	{                                                                                       \
		struct span span;                                                               \
                                                                                                \
		span_enter(&span, CALL(shown, INTERFACE_WAIT, ROLE_WRAPPER, CALL_MAY_THROTTLE), \
			   CALL_SITE);                                                          \
		if (span.state == SPAN_COUNTED && (may_block))                                  \
			keep_if_counted(&span);                                                 \
		int result = NEXT(name) arguments;                                              \
		if (result)                                                                     \
			keep_if_counted(&span);                                                 \
		span_finish(&span);                                                             \
		return result;                                                                  \
	}

#define TIMESPEC_BLOCKS (!limit || limit->tv_sec || limit->tv_nsec)

POLL(poll, poll, limit, (void *fds, unsigned long count, int limit), (fds, count, limit))
POLL(__poll_chk, poll, limit, (void *fds, unsigned long count, int limit, size_t room),
     (fds, count, limit, room))
POLL(ppoll, ppoll, TIMESPEC_BLOCKS,
     (void *fds, unsigned long count, const struct timespec *limit, const void *mask),
     (fds, count, limit, mask))
POLL(__ppoll_chk, ppoll, TIMESPEC_BLOCKS,
     (void *fds, unsigned long count, const struct timespec *limit, const void *mask, size_t room),
     (fds, count, limit, mask, room))
POLL(select, select, !limit || limit->tv_sec || limit->tv_usec,
     (int count, void *reads, void *writes, void *errors, struct timeval *limit),
     (count, reads, writes, errors, limit))
POLL(pselect, pselect, TIMESPEC_BLOCKS,
     (int count, void *reads, void *writes, void *errors, const struct timespec *limit,
      const void *mask),
     (count, reads, writes, errors, limit, mask))
POLL(epoll_wait, epoll_wait, limit, (int fd, void *events, int count, int limit),
     (fd, events, count, limit))
POLL(epoll_pwait, epoll_pwait, limit,
     (int fd, void *events, int count, int limit, const void *mask),
     (fd, events, count, limit, mask))
POLL(epoll_pwait2, epoll_pwait2, TIMESPEC_BLOCKS,
     (int fd, void *events, int count, const struct timespec *limit, const void *mask),
     (fd, events, count, limit, mask))
