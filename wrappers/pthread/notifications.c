/* SIGEV_THREAD has libc start a thread for each notification, out of our sight. Where libc copies
 * the request, it is given a function of ours that shows us the thread and then calls the
 * program's. There is one for each of the program's, so the value is passed as it is and nothing
 * needs freeing.
 */
#include "wrappers/pthread/notifications.h"

#include "shim/shim.h"
#include "wrappers/sampling/tick_signal.h"

#include <mqueue.h>
#include <netdb.h>
#include <time.h>

enum {
	RELAYS = 16,
	/* Each thread is a location in the archive, and a timer may start millions. After these,
	 * one that makes no traced call is recorded only if it has worked for a while. */
	ALWAYS_RECORDED = 1000,
	NOTABLE_NANOSECONDS = 10000000,
};

typedef void notify_function(union sigval value);

static notify_function *targets[RELAYS];
static uint64_t notification_count;

static void notify(unsigned relay, union sigval value)
{
	struct timespec used = { 0 };

	if (__atomic_fetch_add(&notification_count, 1, __ATOMIC_RELAXED) < ALWAYS_RECORDED)
		stream_current();
	__atomic_load_n(&targets[relay], __ATOMIC_RELAXED)(value);
	SYS(clock_gettime, CLOCK_THREAD_CPUTIME_ID, &used);
	if (used.tv_sec || used.tv_nsec >= NOTABLE_NANOSECONDS)
		stream_current();
}

#define EACH_RELAY(X) \
	X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
#define DEFINE_RELAY(number)                           \
	static void relay_##number(union sigval value) \
	{                                              \
		notify(number, value);                 \
	}
#define LIST_RELAY(number) relay_##number,

EACH_RELAY(DEFINE_RELAY)

static notify_function *const relays[RELAYS] = { EACH_RELAY(LIST_RELAY) };

struct sigevent *notification_relayed(const struct sigevent *request, struct sigevent *copy)
{
	if (!request || request->sigev_notify != SIGEV_THREAD || !request->sigev_notify_function)
		return (struct sigevent *)request;
	for (unsigned i = 0; i < RELAYS; i++) {
		notify_function *target = NULL;

		if (__atomic_compare_exchange_n(&targets[i], &target,
						request->sigev_notify_function, false,
						__ATOMIC_RELAXED, __ATOMIC_RELAXED) ||
		    target == request->sigev_notify_function) {
			*copy = *request;
			copy->sigev_notify_function = relays[i];
			return copy;
		}
	}
	return (struct sigevent *)request;
}

/* Before that version, these were in libraries that a program need not have. */
#if __GLIBC_PREREQ(2, 34)
/* After a call that may have started the process's first thread. */
static int keep_ticks(int result)
{
	tick_signal_keep();
	return result;
}

SHIM_EXPORT int timer_create(clockid_t clock, struct sigevent *request, timer_t *timer)
{
	struct sigevent copy;

	return keep_ticks(REAL(timer_create)(clock, notification_relayed(request, &copy), timer));
}

SHIM_EXPORT int mq_notify(mqd_t queue, const struct sigevent *request)
{
	struct sigevent copy;

	return keep_ticks(REAL(mq_notify)(queue, notification_relayed(request, &copy)));
}

SHIM_EXPORT int getaddrinfo_a(int mode, struct gaicb *list[], int count, struct sigevent *request)
{
	struct sigevent copy;

	return keep_ticks(REAL(getaddrinfo_a)(
		mode, list, count,
		mode == GAI_NOWAIT ? notification_relayed(request, &copy) : request));
}

#ifdef __x86_64__
SHIM_EXPORT __typeof__(timer_create) tracerun_earlier_timer_create;
SHIM_EXPORT int tracerun_earlier_timer_create(clockid_t clock, struct sigevent *request,
					      timer_t *timer)
{
	return timer_create(clock, request, timer);
}

CURRENT_VERSION(timer_create, "GLIBC_2.34");
EARLIER_VERSION(tracerun_earlier_timer_create, timer_create, "GLIBC_2.3.3");
PASS_ON_FIRST_VERSION(timer_create, (clockid_t clock, void *request, int *timer),
		      (clock, request, timer));
#endif
#endif
