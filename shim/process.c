#include "shim/process.h"

#include "shim/definitions.h"
#include "shim/gate.h"
#include "shim/install.h"
#include "shim/job.h"
#include "shim/memory.h"
#include "shim/modules.h"
#include "shim/points.h"
#include "shim/spool.h"
#include "shim/starters.h"
#include "shim/sys.h"
#include "shim/threads.h"
#include "shim/throttle.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>

enum lock_state {
	UNLOCKED,
	LOCKED,
	CONTENDED
};

/* What a fork must not carry over. */
struct fresh_state {
	enum process_mode mode;
	uint32_t lock;
	long pid;
};

static struct fresh_state spare_state, *state;
static enum process_mode program_mode; /* Decided once, for this program and its forks. */
static uint32_t program_flags;

static SHIM_THREAD_LOCAL unsigned lock_depth;
static SHIM_THREAD_LOCAL uint64_t mask_before_lock;

extern const struct hook __start_shim_hooks[] __attribute__((weak, visibility("hidden")));
extern const struct hook __stop_shim_hooks[] __attribute__((weak, visibility("hidden")));

void hooks_run(enum hook_moment moment)
{
	if (process_mode() != PROCESS_TRACED)
		return;
	for (const struct hook *hook = __start_shim_hooks; hook < __stop_shim_hooks; hook++)
		if (hook->moment == moment)
			hook->run();
}

/* The first call comes before a second thread can exist. */
static struct fresh_state *own_state(void)
{
	if (unlikely(!state))
		state = memory_map_unshared(sizeof *state) ?: &spare_state;
	return state;
}

void process_lock(void)
{
	if (lock_depth) {
		lock_depth++;
		return;
	}

	uint64_t mask = signals_block();
	uint32_t *lock = &own_state()->lock, seen = UNLOCKED;

	if (!__atomic_compare_exchange_n(lock, &seen, LOCKED, false, __ATOMIC_ACQUIRE,
					 __ATOMIC_RELAXED))
		while (__atomic_exchange_n(lock, CONTENDED, __ATOMIC_ACQUIRE) != UNLOCKED)
			SYS(futex, lock, FUTEX_WAIT_PRIVATE, CONTENDED, NULL);
	mask_before_lock = mask;
	lock_depth = 1;
}

void process_unlock(void)
{
	if (--lock_depth)
		return;

	uint64_t mask = mask_before_lock;
	if (__atomic_exchange_n(&state->lock, UNLOCKED, __ATOMIC_RELEASE) == CONTENDED)
		SYS(futex, &state->lock, FUTEX_WAKE_PRIVATE, 1);
	signals_restore(mask);
}

bool process_locked(void)
{
	return lock_depth;
}

static enum process_mode choose_program_mode(void)
{
	static char path[PATH_MAX];

	SYS(readlinkat, AT_FDCWD, "/proc/self/exe", path, sizeof path - 1);
	const char *name = strrchr(path, '/') ?: "/";

	install_locate();
	if (!strcmp(++name, "tracerun") || !job_join())
		return PROCESS_UNTRACED;
	program_flags = starter_flags(name);
	return program_flags & SPOOL_PLACEHOLDER ? PROCESS_PLACEHOLDER : PROCESS_TRACED;
}

static void report_no_spool(int error)
{
	if (parent_spool_header && parent_spool_header->identity.pid == SYS(getppid))
		__atomic_add_fetch(&parent_spool_header->untraced_children, 1, __ATOMIC_RELAXED);
	else
		shim_warn("cannot create a spool in ", job_folder(),
			  error == -ENOSPC || error == -EDQUOT ? ": the disk is full"
			  : error == -EFBIG                    ? ": `ulimit -f` is too low"
							       : "",
			  "; this process runs untraced", NULL);
}

static void start(void)
{
	/* Until the spool is open, any event that we cause ourselves is dropped. */
	state->mode = PROCESS_UNTRACED;
	state->pid = SYS(getpid);
	memory_reset();
	points_reset();
	threads_reset();
	definitions_reset();
	modules_reset();
	throttle_reset();
	if (!program_mode)
		program_mode = choose_program_mode();
	if (program_mode == PROCESS_UNTRACED)
		return;

	int error = spool_open(program_flags | (settings.ring_size ? SPOOL_RING : 0));
	if (error) {
		report_no_spool(error);
		return;
	}
	__atomic_store_n(&state->mode, program_mode, __ATOMIC_RELEASE);
	if (program_mode == PROCESS_TRACED) {
		gate_reset();
		hooks_run(HOOK_PROCESS_START);
	}
}

enum process_mode process_mode(void)
{
	if (unlikely(__atomic_load_n(&own_state()->mode, __ATOMIC_ACQUIRE) == PROCESS_UNSTARTED)) {
		int saved_errno = errno;

		process_lock();
		if (state->mode == PROCESS_UNSTARTED)
			start();
		process_unlock();
		errno = saved_errno;
	}
	return state->mode;
}

void process_forked(void)
{
	/* A pthread_atfork() handler's event may have restarted us already. */
	if (own_state()->pid != SYS(getpid))
		*state = (struct fresh_state){ 0 };
	process_mode();
}

bool process_in_vfork_child(void)
{
	return this_thread.in_vfork_child;
}

void process_set_flag(uint32_t flag)
{
	if (process_mode() != PROCESS_UNTRACED)
		__atomic_or_fetch(&spool_header->flags, flag, __ATOMIC_RELAXED);
}
