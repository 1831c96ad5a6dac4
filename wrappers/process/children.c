#include "wrappers/process/children.h"

#include <sys/resource.h>
#include <sys/wait.h>

static void define_child(unsigned kind, pid_t pid, int wait_status, uint64_t ticks)
{
	struct child_definition child = { (uint32_t)pid, wait_status, ticks,
					  clock_nanoseconds(CLOCK_BOOTTIME) };

	definition_put(kind, &child, sizeof child, NULL, 0);
}

void birth_end(struct birth *birth, pid_t pid)
{
	span_returned(&birth->span);
	if (pid > 0) {
		define_child(DEFINE_CHILD_STARTED, pid, 0, birth->ticks);
		span_put_word(&birth->span, EVENT_CHILD_STARTED, (uint32_t)pid);
	}
	span_leave(&birth->span);
}

void child_reaped(struct span *span, pid_t pid, int wait_status)
{
	if (!WIFEXITED(wait_status) && !WIFSIGNALED(wait_status))
		return;
	if (pid > 0)
		define_child(DEFINE_CHILD_ENDED, pid, wait_status,
			     span_recorded(span) ? span->time : clock_ticks());
	span_put_word(span, EVENT_CHILD_AWAITED, (uint32_t)pid);
}

/* `arguments` pass on `status`, which is never NULL there. */
#define WRAP_WAIT(name, parameters, arguments)                \
	SHIM_EXPORT pid_t name parameters                     \
	{                                                     \
		PROCESS_CALL(name);                           \
		struct span span;                             \
		int own_status;                               \
                                                              \
		status = status ?: &own_status;               \
		span_enter(&span, &call, CALL_SITE);          \
		pid_t reaped = REAL(name) arguments;          \
		span_returned(&span);                         \
		if (reaped > 0)                               \
			child_reaped(&span, reaped, *status); \
		span_leave(&span);                            \
		return reaped;                                \
	}

WRAP_WAIT(wait, (int *status), (status))
WRAP_WAIT(waitpid, (pid_t pid, int *status, int options), (pid, status, options))
WRAP_WAIT(wait3, (int *status, int options, struct rusage *usage), (status, options, usage))
WRAP_WAIT(wait4, (pid_t pid, int *status, int options, struct rusage *usage),
	  (pid, status, options, usage))

SHIM_EXPORT int waitid(idtype_t type, id_t id, siginfo_t *info, int options)
{
	PROCESS_CALL(waitid);
	struct span span;

	span_enter(&span, &call, CALL_SITE);
	int result = REAL(waitid)(type, id, info, options);
	span_returned(&span);
	if (!result && info && info->si_pid > 0) {
		if (info->si_code == CLD_EXITED)
			child_reaped(&span, info->si_pid, W_EXITCODE(info->si_status, 0));
		else if (info->si_code == CLD_KILLED || info->si_code == CLD_DUMPED)
			child_reaped(&span, info->si_pid, W_EXITCODE(0, info->si_status));
	}
	span_leave(&span);
	return result;
}
