#include "wrappers/sampling/kernel_time.h"

#include "shim/shim.h"
#include "wrappers/sampling/cpu_timer.h"

#include <sys/utsname.h>

enum {
	/* A thread is much in the kernel while it spends more than this part of its life there, */
	NOTABLE_PART = 16,
	/* by this many jiffies. */
	LEAST_EXCESS = 2,
	MOST_EXCESS = 6,
	EVERY_JIFFY = 1,
};

static SHIM_THREAD_LOCAL struct {
	bool running, at_every_jiffy;
	int timer;
	uint64_t jiffy_ns, delay_ns;
	uint64_t all_ns, user_ns, wall_ns; /* At the latest tick. */
	uint64_t excess_ns;
} own;

static unsigned take_number(const char **text)
{
	unsigned number = 0;

	for (; **text >= '0' && **text <= '9'; ++*text)
		number = 10 * number + (unsigned)(**text - '0');
	*text += **text == '.';
	return number;
}

/* Older kernels signal at once, which would interrupt a system call. */
static bool timers_wait_for_user_mode(void)
{
#if defined(__x86_64__)
	const unsigned first = 510;
#else
	const unsigned first = 516;
#endif
	struct utsname system = { 0 };
	const char *release = system.release;

	SYS(uname, &system);

	unsigned major = take_number(&release);
	return 100 * major + take_number(&release) >= first;
}

static uint64_t coarse_wall_ns(void)
{
	return cpu_clock_read((enum cpu_clock)CLOCK_MONOTONIC_COARSE);
}

void kernel_time_start(uint64_t period_ns)
{
	struct timespec jiffy = { 0 };

	own.running = timers_wait_for_user_mode() &&
		      (own.timer = cpu_timer_create(CPU_CLOCK_JIFFIES)) != NO_TIMER;
	if (!own.running)
		return;
	SYS(clock_getres, CLOCK_MONOTONIC_COARSE, &jiffy);
	own.jiffy_ns = (uint64_t)jiffy.tv_nsec;
	own.delay_ns = 4 * period_ns + 2 * own.jiffy_ns;
	own.all_ns = cpu_clock_read(CPU_CLOCK_JIFFIES);
	own.user_ns = cpu_clock_read(CPU_CLOCK_USER_JIFFIES);
	own.wall_ns = coarse_wall_ns();
	own.excess_ns = 0;
	own.at_every_jiffy = false;
	cpu_timer_set(own.timer, own.delay_ns, EVERY_JIFFY);
}

void kernel_time_stop(void)
{
	if (own.running)
		SYS(timer_delete, own.timer);
	own.running = false;
}

bool kernel_time_sent(const siginfo_t *info)
{
	return own.running && info->si_code == SI_TIMER && info->si_timerid == own.timer;
}

static void set_pace(uint64_t kernel_ns)
{
	uint64_t now = coarse_wall_ns(), usual = (now - own.wall_ns) / NOTABLE_PART;
	uint64_t excess = (own.excess_ns > usual ? own.excess_ns - usual : 0) + kernel_ns;
	bool is_much = excess > LEAST_EXCESS * own.jiffy_ns;

	own.wall_ns = now;
	own.excess_ns = excess < MOST_EXCESS * own.jiffy_ns ? excess : MOST_EXCESS * own.jiffy_ns;
	if (!is_much || !own.at_every_jiffy)
		cpu_timer_set(own.timer, is_much ? EVERY_JIFFY : own.delay_ns, EVERY_JIFFY);
	own.at_every_jiffy = is_much;
}

uint64_t kernel_time_tick(const siginfo_t *info, void *context)
{
	if (!own.running)
		return 0;

	uint64_t user = cpu_clock_read(CPU_CLOCK_USER_JIFFIES) - own.user_ns;
	uint64_t all = cpu_clock_read(CPU_CLOCK_JIFFIES) - own.all_ns;
	uint64_t kernel = all > user ? all - user : 0;

	own.user_ns += user;
	own.all_ns += all;
	set_pace(kernel);
	if (!kernel || !kernel_time_sent(info))
		return 0;
	tick_signal_yield_restart(context);
	/* Either shows that the jiffy at which the timer expired fell in the kernel. */
	return !user || kernel >= own.delay_ns ? kernel : 0;
}
