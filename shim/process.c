#include "shim/process.h"

#include "shim/memory.h"
#include "shim/sys.h"

#include <errno.h>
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
struct job_settings settings;

static SHIM_THREAD_LOCAL unsigned lock_depth;
static SHIM_THREAD_LOCAL uint64_t mask_before_lock;

extern const struct hook __start_shim_hooks[] __attribute__((weak, visibility("hidden")));
extern const struct hook __stop_shim_hooks[] __attribute__((weak, visibility("hidden")));

static void run_hooks(enum hook_moment moment)
{
	for (const struct hook *hook = __start_shim_hooks; hook < __stop_shim_hooks; hook++)
		if (hook->moment == moment)
			hook->run();
}

void hooks_run(enum hook_moment moment)
{
	if (process_mode() == PROCESS_TRACED)
		run_hooks(moment);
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

void process_set_mode(enum process_mode mode)
{
	__atomic_store_n(&state->mode, mode, __ATOMIC_RELEASE);
}

static void start(void)
{
	/* Until the spool is open, any event that we cause ourselves is dropped. */
	state->mode = PROCESS_UNTRACED;
	state->pid = SYS(getpid);
	run_hooks(HOOK_RECORDER_RESET);
	run_hooks(HOOK_RECORDER_START);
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
