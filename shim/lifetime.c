#include "shim/lifetime.h"

#include "shim/child_environment.h"
#include "shim/fill_mark.h"
#include "shim/gate.h"
#include "shim/job.h"
#include "shim/process.h"
#include "shim/real.h"
#include "shim/service.h"
#include "shim/spool.h"
#include "shim/starters.h"
#include "shim/sys.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static int quick_exit_status;

static bool owns_spool(void)
{
	return process_mode() != PROCESS_UNTRACED && spool_header->identity.pid == SYS(getpid);
}

static void mark(enum spool_state state, int status)
{
	hooks_run(HOOK_PROCESS_END);
	fill_mark_set();
	spool_note_clock();
	spool_header->exit_status = status & 0xff;
	spool_header->end_ticks = clock_ticks();
	__atomic_store_n(&spool_header->state, state, __ATOMIC_SEQ_CST);
}

/* Each marks itself done before it looks at the other, so of two that end together at least one
 * sees that it may be the last. */
static bool parent_will_finish(void)
{
	return parent_spool_header && parent_spool_header->identity.pid == SYS(getppid) &&
	       __atomic_load_n(&parent_spool_header->state, __ATOMIC_SEQ_CST) == SPOOL_RUNNING;
}

void lifetime_exit(int status, bool flush)
{
	if (!owns_spool() || spool_header->state == SPOOL_EXITED)
		return;
	mark(SPOOL_EXITED, status);
	if (parent_will_finish())
		return;

	/* A timer that fires while we wait would not have reached the untraced program. */
	uint64_t mask = signals_block();
	const uint64_t sigpipe = 1 << (SIGPIPE - 1);
	struct service_output unused;
	char status_text[24];
	struct text text = text_in(status_text, sizeof status_text);

	/* glibc's fcloseall() is the flush that exit() does last: the output must not wait for us.
	 */
	if (flush)
		REAL(fcloseall)();
	text_add_number(&text, (uint64_t)spool_header->exit_status);
	gate_hold();
	service_run(SERVICE_FINISH, job_folder(), status_text, &unused);
	gate_release();
	signals_restore(~sigpipe | mask);
}

void lifetime_exec(void)
{
	if (owns_spool())
		mark(SPOOL_REPLACED, 0);
}

void lifetime_exec_failed(void)
{
	if (owns_spool())
		__atomic_store_n(&spool_header->state, SPOOL_RUNNING, __ATOMIC_SEQ_CST);
}

void lifetime_quick_exit(int status)
{
	quick_exit_status = status;
}

static void after_exit_handlers(int status, void *unused)
{
	lifetime_exit(status, true);
}

static void after_quick_exit_handlers(void)
{
	lifetime_exit(quick_exit_status, false);
}

/* A destructor would run too early. These handlers are registered before the one that runs the
 * destructors, so they run after it. */
__attribute__((constructor)) static void start_recorder(void)
{
	int saved_errno = errno;

	if (process_mode() != PROCESS_UNTRACED) {
		on_exit(after_exit_handlers, NULL);
		at_quick_exit(after_quick_exit_handlers);
	}
	environment_lend(); /* For good, so that every child joins this job. */
	starter_forward();
	errno = saved_errno;
}

/* AddressSanitizer refuses to start unless it is the first library. We pass every call on to it. */
SHIM_EXPORT const char *__asan_default_options(void);
SHIM_EXPORT const char *__asan_default_options(void)
{
	return "verify_asan_link_order=0";
}
