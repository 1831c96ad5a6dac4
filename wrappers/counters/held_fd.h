/* Hardware counters can only be read through descriptors. They are kept at numbers that the program
 * is unlikely to reach; but it may close or reuse any, so check one before each use. */
#pragma once

#include "shim/shim.h"
#include "wrappers/io/unseen.h"

#include <fcntl.h>
#include <sys/resource.h>

enum {
	HELD_FD_CEILING = 8192 /* Each fork copies the table up to the highest. */
};

/* Closes `fd`, which may be an error, and returns a copy that is out of the way, or an error. */
static inline int held_fd_from(long fd)
{
	struct rlimit limit = { 0 };

	if (fd < 0)
		return (int)fd;
	SYS(prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);

	rlim_t top = limit.rlim_cur < HELD_FD_CEILING ? limit.rlim_cur : HELD_FD_CEILING;
	long held = SYS(fcntl, fd, F_DUPFD_CLOEXEC, top / 2 + 1);
	SYS(close, fd);
	return (int)held;
}

/* Passes on the result of a read, whose bytes must not be taken for the program's untraced I/O. */
static inline long held_fd_did_read(int fd, long result)
{
	if (result > 0)
		unseen_discount(fd, IO_READ, (uint64_t)result);
	return result;
}
