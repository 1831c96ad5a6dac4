#include "wrappers/sampling/ticker.h"

#include "shim/format/observations.h"
#include "shim/shim.h"
#include "wrappers/sampling/cpu_timer.h"
#include "wrappers/sampling/kernel_time.h"
#include "wrappers/sampling/perf_mapping.h"

#include <sys/resource.h>

enum {
	QUEUED_WITHIN_PART = 16, /* Of a period. */
	/* The program runs at least so many times as long as a sample took, before the next. */
	REST_FACTOR = 4,
};

struct ticker {
	enum ticker_kind kind;
	uint64_t period_ns;
	const void *page;
	int timer;
	uint64_t cpu_ns;                    /* At the latest tick that stood for anything. */
	uint64_t user_tick_ns, user_ns;     /* CPU time and user time at the latest in user mode. */
	long sleeps, preemptions;           /* Likewise, the counts of its context switches. */
	uint64_t rest_until_ns, put_off_ns; /* Ticks before then add their weight to the next. */
};

static SHIM_THREAD_LOCAL struct ticker own;

static bool start_perf_event(struct ticker *ticker)
{
	struct perf_event_attr attributes = {
		.size = sizeof attributes,
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.sample_period = ticker->period_ns,
		.exclude_kernel = true,
		.exclude_hv = true,
	};

	return (ticker->page = perf_mapping_open(&attributes, 1, TICK_SIGNAL));
}

static bool start_timer(struct ticker *ticker)
{
	if ((ticker->timer = cpu_timer_create(CPU_CLOCK_USER_JIFFIES)) == NO_TIMER)
		return false;
	ticker->user_ns = cpu_clock_read(CPU_CLOCK_USER_JIFFIES);
	cpu_timer_set(ticker->timer, ticker->period_ns, ticker->period_ns);
	return true;
}

static uint32_t switches_since_latest(void)
{
	struct rusage usage = { 0 };

	SYS(getrusage, RUSAGE_THREAD, &usage);

	uint32_t flags = (usage.ru_nvcsw != own.sleeps ? SAMPLE_SLEPT : 0) |
			 (usage.ru_nivcsw != own.preemptions ? SAMPLE_PREEMPTED : 0);
	own.sleeps = usage.ru_nvcsw;
	own.preemptions = usage.ru_nivcsw;
	return flags;
}

enum ticker_kind ticker_start(uint32_t hz)
{
	uint64_t mask = signals_block();

	own = (struct ticker){ .period_ns = SECOND_NS / hz };
	/* A timer is fast enough for the default rate. Unlike a perf event it adds nothing to a
	 * context switch, and no 10 to 30 ms to the start of the first process that has one. */
	own.kind = !settings.samples_by_default && start_perf_event(&own) ? TICKER_PERF
		   : start_timer(&own)                                    ? TICKER_TIMER
									  : TICKER_NONE;
	own.cpu_ns = cpu_clock_read(CPU_CLOCK_EXACT);
	switches_since_latest();
	if (own.kind != TICKER_NONE)
		kernel_time_start(own.period_ns);
	signals_restore(mask);
	return own.kind;
}

void ticker_stop(void)
{
	uint64_t mask = signals_block();

	if (own.kind == TICKER_PERF)
		perf_mapping_close(own.page, 1);
	else if (own.kind == TICKER_TIMER)
		SYS(timer_delete, own.timer);
	if (own.kind != TICKER_NONE)
		kernel_time_stop();
	own.kind = TICKER_NONE;
	signals_restore(mask);
}

static uint64_t user_time_of_tick(uint64_t since_latest)
{
	uint64_t earlier = own.user_ns;

	if (own.kind == TICKER_TIMER) {
		own.user_ns = cpu_clock_read(CPU_CLOCK_USER_JIFFIES);
		return own.user_ns - earlier;
	}
	/* Ticks that queued up while the signal was blocked say nothing of where they fell. */
	return since_latest > own.period_ns / QUEUED_WITHIN_PART ? own.period_ns : 0;
}

struct tick ticker_read(const siginfo_t *info, void *context)
{
	if (own.kind == TICKER_NONE)
		return (struct tick){ 0 };

	uint64_t now = cpu_clock_read(CPU_CLOCK_EXACT);
	struct tick tick = { kernel_time_tick(info, context), now - own.cpu_ns };

	if (!kernel_time_sent(info) && now < own.rest_until_ns) {
		own.put_off_ns += own.period_ns;
		tick.weight_ns = 0;
	} else if (!kernel_time_sent(info)) {
		tick.weight_ns = user_time_of_tick(now - own.user_tick_ns) + own.put_off_ns;
		own.user_tick_ns = now;
		own.put_off_ns = 0;
	}
	if (tick.weight_ns) {
		own.cpu_ns = now;
		tick.flags = switches_since_latest();
	}
	return tick;
}

/* A perf event ticks on meanwhile, and a signal queue that overflows kills the program. */
void ticker_sample_taken(void)
{
	if (own.kind != TICKER_PERF)
		return;

	uint64_t now = cpu_clock_read(CPU_CLOCK_EXACT), rest = REST_FACTOR * (now - own.cpu_ns);
	if (rest > own.period_ns)
		own.rest_until_ns = now + rest;
}
