#include "wrappers/sampling/ticker.h"

#include "shim/shim.h"
#include "shim/spool.h"
#include "wrappers/sampling/tick_signal.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>

/* clone(), under a name that neither we nor a sanitizer wrap. */
extern int __clone(int (*function)(void *), void *stack, int flags, void *argument, ...);

enum {
	OPENER_STACK_SIZE = 2048
};

struct ticker {
	enum ticker_kind kind;
	pid_t thread;
	uint64_t period_ns;
	void *page;
	int timer;
};

static SHIM_THREAD_LOCAL struct ticker own;

/* The mapped page keeps the event alive, and signalling, once its descriptor is closed. */
static int open_perf_event(void *data)
{
	struct ticker *ticker = data;
	struct perf_event_attr attributes = {
		.size = sizeof attributes,
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.sample_period = ticker->period_ns,
		.exclude_kernel = true,
		.exclude_hv = true,
	};
	struct f_owner_ex owner = { F_OWNER_TID, ticker->thread };
	long fd = SYS(perf_event_open, &attributes, ticker->thread, -1, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return 0;
	if (!SYS(fcntl, fd, F_SETSIG, TICK_SIGNAL) && !SYS(fcntl, fd, F_SETOWN_EX, &owner) &&
	    !SYS(fcntl, fd, F_SETFL, O_ASYNC)) {
		long page = SYS(mmap, NULL, spool_page_size(), PROT_READ, MAP_SHARED, fd);

		ticker->page = sys_failed(page) ? NULL : (void *)page;
	}
	SYS(close, fd);
	return 0;
}

/* Even a brief descriptor would change those that other threads get. So it is opened by a process
 * that has our memory, but descriptors of its own, and that signals nobody when it ends. */
static void open_perf_event_aside(struct ticker *ticker)
{
	char stack[OPENER_STACK_SIZE] __attribute__((aligned(16)));
	int saved_errno = errno;
	uint64_t mask = signals_block();
	int child = __clone(open_perf_event, stack + sizeof stack, CLONE_VM | CLONE_VFORK, ticker);

	if (child > 0)
		SYS(wait4, child, NULL, __WCLONE, NULL);
	signals_restore(mask);
	errno = saved_errno;
}

static bool start_timer(struct ticker *ticker)
{
	struct timespec period = { (time_t)(ticker->period_ns / 1000000000),
				   (long)(ticker->period_ns % 1000000000) };
	struct itimerspec schedule = { period, period };
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = TICK_SIGNAL };

	event._sigev_un._tid = ticker->thread;
	return !SYS(timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &ticker->timer) &&
	       !SYS(timer_settime, ticker->timer, 0, &schedule, NULL);
}

enum ticker_kind ticker_start(uint32_t hz, bool alone)
{
	own = (struct ticker){ .thread = (pid_t)SYS(gettid), .period_ns = 1000000000 / hz };
	if (alone)
		open_perf_event(&own);
	else
		open_perf_event_aside(&own);
	own.kind = own.page ? TICKER_PERF : start_timer(&own) ? TICKER_TIMER : TICKER_NONE;
	return own.kind;
}

void ticker_stop(void)
{
	if (own.kind == TICKER_PERF)
		memory_unmap(own.page, spool_page_size());
	else if (own.kind == TICKER_TIMER)
		SYS(timer_delete, own.timer);
	own.kind = TICKER_NONE;
}
