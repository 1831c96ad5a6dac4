#include "wrappers/waits/futex.h"

#include "wrappers/waits/objects.h"

#include <errno.h>
#include <linux/futex.h>
#include <unistd.h>

long futex_call(const void *site, long address, long operation, long c, long d, long e, long f)
{
	static const struct call wait = { "futex_wait", INTERFACE_PTHREAD, ROLE_WRAPPER };
	static const struct call wake = { "futex_wake", INTERFACE_PTHREAD, ROLE_WRAPPER };
	int command = (int)operation & FUTEX_CMD_MASK;
	bool waits = command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET;
	struct span span = { .state = SPAN_OFF };

	if (waits || command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET)
		span_enter(&span, waits ? &wait : &wake, site);
	object_put(&span, waits ? EVENT_WAITS_FOR : EVENT_WAKES,
		   object_at_address((void *)address, !(operation & FUTEX_PRIVATE_FLAG)));

	long result = REAL(syscall)(__NR_futex, address, operation, c, d, e, f);
	wait_finish(&span, waits && result && errno != EAGAIN);
	return result;
}
