#include "wrappers/io/identity.h"

#include <fcntl.h>
#include <sys/stat.h>

enum {
	TIME_PER_COST = 500,
	SAVED_CHECKS = 256, /* The most that a thread may make in a row, after a quiet time. */
};

SHIM_THREAD_LOCAL uint64_t identity_check_due;
static SHIM_THREAD_LOCAL uint64_t last_cost;

/* Unlike fstat(), this has a network file system neither flush nor ask its server. */
struct identity identity_of(int fd)
{
#ifdef STATX_BTIME
	struct statx status = { 0 };

	if (SYS(statx, fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
		STATX_TYPE | STATX_INO | STATX_BTIME, &status))
		return (struct identity){ 0 };

	/* A new file may get the inode of one that was just deleted. */
	uint64_t born = status.stx_mask & STATX_BTIME ? status.stx_btime.tv_nsec : 0;
	uint64_t device = (uint64_t)status.stx_dev_major << 20 | status.stx_dev_minor;
	uint64_t mixed =
		(status.stx_ino ^ device << 32 ^ born << 16) * UINT64_C(0x9e3779b97f4a7c15);

	return (struct identity){ (uint32_t)(mixed >> 32) ?: 1, status.stx_mode };
#else
	return (struct identity){ 0 };
#endif
}

bool identity_changed(int fd, uint32_t identity)
{
	uint64_t began = clock_ticks();
	uint32_t found = identity ? identity_of(fd).number : 0;
	uint64_t cost = clock_ticks() - began + 1;

	/* A check that was preempted must not put off the next ones for long. */
	last_cost = last_cost && cost > 2 * last_cost ? 2 * last_cost : cost;

	uint64_t interval = TIME_PER_COST * last_cost;
	if (identity_check_due + SAVED_CHECKS * interval < began)
		identity_check_due = began - SAVED_CHECKS * interval;
	identity_check_due += interval;
	return found && found != identity;
}
