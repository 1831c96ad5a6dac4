#include "shim/gate.h"

#include "shim/definitions.h"
#include "shim/modules.h"
#include "shim/point_table.h"
#include "shim/process.h"
#include "shim/real.h"
#include "shim/sys.h"
#include "shim/threads.h"

#include <linux/futex.h>

static uint32_t pause_number, pauses_so_far;
static uint32_t unloading;
static uint32_t held;
static bool pause_noted;

uint32_t gate_open_interfaces;

static void update(void)
{
	bool open = !pause_number && !unloading && !held;
	bool quick = open && settings.clock_kind == CLOCK_KIND_COUNTER;

	point_table_expose(open);
	__atomic_store_n(&gate_open_interfaces, quick ? settings.interfaces : 0, __ATOMIC_RELAXED);
}

static void note_gaps(uint32_t interfaces)
{
	definition_put(DEFINE_PARTIAL, &interfaces, sizeof interfaces, NULL, 0);
}

static void note_pause(void)
{
	if (!pause_noted) {
		note_gaps(UINT32_MAX);
		definition_note("recording was paused for part of the run");
	}
	pause_noted = true;
}

void gate_reset(void)
{
	if (settings.paused && !pauses_so_far)
		pause_number = ++pauses_so_far;
	unloading = held = 0;
	pause_noted = false;
	note_gaps(~settings.interfaces);
	if (pause_number)
		note_pause();
	update();
}

static void set_paused(bool paused)
{
	struct stream *stream = gate_pass();

	if (!stream)
		return;

	process_lock();
	bool changed = paused != (pause_number != 0);
	if (changed) {
		__atomic_store_n(&pause_number, paused ? ++pauses_so_far : 0, __ATOMIC_RELAXED);
		note_pause();
		update();
	}
	process_unlock();
	if (changed)
		stream_put_word(stream, EVENT_PAUSED, paused, clock_ticks());
}

void recording_pause(void)
{
	set_paused(true);
}

void recording_resume(void)
{
	set_paused(false);
}

uint32_t recording_paused(void)
{
	return __atomic_load_n(&pause_number, __ATOMIC_RELAXED);
}

static void count_unloading(bool begins)
{
	if (process_mode() != PROCESS_TRACED)
		return;
	process_lock();
	/* A destructor may have forked, and the child starts at 0. */
	__atomic_store_n(&unloading, begins ? unloading + 1 : unloading - !!unloading,
			 __ATOMIC_RELAXED);
	update();
	process_unlock();
}

void gate_begin_unloading(void)
{
	count_unloading(true);
}

void gate_end_unloading(void)
{
	real_forget_unloaded();
	modules_forget_unloaded();
	hooks_run(HOOK_UNLOADING_ENDS);
	count_unloading(false);
}

bool gate_is_unloading(void)
{
	return __atomic_load_n(&unloading, __ATOMIC_RELAXED);
}

static void set_held(uint32_t holder)
{
	process_lock();
	__atomic_store_n(&held, holder, __ATOMIC_RELAXED);
	update();
	process_unlock();
}

void gate_hold(void)
{
	set_held((uint32_t)SYS(gettid));
}

void gate_release(void)
{
	set_held(0);
	SYS(futex, &held, FUTEX_WAKE_PRIVATE, INT32_MAX);
}

struct stream *gate_pass(void)
{
	struct stream *stream = stream_current();

	for (uint32_t holder; stream && (holder = __atomic_load_n(&held, __ATOMIC_RELAXED));) {
		if (holder == SYS(gettid) || process_locked())
			break;
		SYS(futex, &held, FUTEX_WAIT_PRIVATE, holder, NULL);
	}
	return stream;
}
