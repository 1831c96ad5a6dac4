/* Decides when stacks and counters are taken: at ticks, at the edges of regions, after long calls,
 * and at the end. */
#include "shim/format/annotations.h"
#include "shim/format/observations.h"
#include "shim/shim.h"
#include "wrappers/counters/counters.h"
#include "wrappers/counters/usage.h"
#include "wrappers/sampling/affinity.h"
#include "wrappers/sampling/crash.h"
#include "wrappers/sampling/handlers.h"
#include "wrappers/sampling/signal_stack.h"
#include "wrappers/sampling/tick_signal.h"
#include "wrappers/sampling/ticker.h"
#include "wrappers/stacks/stacks.h"
#include "wrappers/stacks/unwinder.h"

enum {
	COUNTER_HZ = 100, /* Where nothing is sampled. */
	/* Each has three mappings, and the program needs its share of the kernel's 65,530. */
	MOST_TICKING_THREADS = 4096,
};

static bool told_of[TICKER_TIMER + 1], told_of_threads;
static unsigned ticking_threads;
static SHIM_THREAD_LOCAL bool is_counted;

/* NULL while nothing is to be recorded. */
static struct stream *recording_stream(void)
{
	if (recording_paused() || process_in_vfork_child() ||
	    __atomic_load_n(&spool_header->state, __ATOMIC_RELAXED) != SPOOL_RUNNING)
		return NULL;
	return stream_current();
}

static void on_tick(const siginfo_t *info, ucontext_t *context)
{
	struct tick tick = ticker_read(info, context);
	struct stream *stream = tick.weight_ns ? recording_stream() : NULL;

	if (!stream)
		return;

	uint64_t time = clock_ticks();
	uint32_t stack = settings.sample_hz ? stack_of_signal(context) : 0;
	if (settings.usage) {
		usage_record_if_due(stream, time);
		counters_record(stream, stack ? EVENT_COUNTERS : EVENT_COUNTERS_ALONE, time);
	}
	if (!stack)
		return;

	struct weighted_sample sample = { stack, tick.flags, tick.weight_ns, tick.cpu_ns };
	affinity_record(stream, time);
	stream_put(stream, EVENT_WEIGHTED_SAMPLE, &sample, sizeof sample, time);
	ticker_sample_taken();
}

static void on_crash(const ucontext_t *context)
{
	struct stream *stream = recording_stream();
	struct weighted_sample sample = { stream ? stack_of_crash(context) : 0, SAMPLE_OF_CRASH };

	if (sample.stack)
		stream_put(stream, EVENT_WEIGHTED_SAMPLE, &sample, sizeof sample, clock_ticks());
}

/* In the child of a fork, the call was entered in another spool. */
static void on_long_call(struct stream *stream, uint64_t time)
{
	if (process_locked() || !stream->id || process_in_vfork_child())
		return;

	uint32_t stack = stack_of_caller();
	if (stack)
		stream_put_word(stream, EVENT_LONG_CALL_STACK, stack, time);
}

static void before_record(struct stream *stream, unsigned kind, uint64_t time)
{
	bool enters =
		kind == EVENT_ENTER || kind == EVENT_REGION_BEGIN || kind == EVENT_SCOPE_BEGIN;
	bool leaves = kind == EVENT_LEAVE || kind == EVENT_REGION_END || kind == EVENT_SCOPE_END;

	if ((!enters && !leaves && kind != WATCHED_FUNCTION) || process_locked())
		return;
	if (settings.usage && !process_in_vfork_child()) {
		usage_record_if_due(stream, time);
		counters_record(stream, EVENT_COUNTERS, time);
	}

	uint32_t stack = settings.callstacks && enters ? stack_of_caller() : 0;
	if (stack)
		stream_put_word(stream, EVENT_CALL_STACK, stack, time);
}

/* A note on why the process must not be interrupted, or NULL. Set when it starts. */
static const char *why_not_sampled;

static void start_ticks(void)
{
	static const char *const shortfalls[] = {
		[TICKER_NONE] = "a thread could not be sampled; raise `ulimit -l` and `ulimit -i`",
		[TICKER_TIMER] = "perf events were denied, so it was sampled no faster than the "
				 "kernel's tick; set kernel.perf_event_paranoid to 2 or less, and "
				 "in a container allow perf_event_open",
	};

	if (why_not_sampled) {
		if (!__atomic_exchange_n(&told_of[TICKER_NONE], true, __ATOMIC_RELAXED))
			definition_note(why_not_sampled);
		return;
	}
	is_counted = true;
	if (__atomic_add_fetch(&ticking_threads, 1, __ATOMIC_RELAXED) > MOST_TICKING_THREADS) {
		if (!__atomic_exchange_n(&told_of_threads, true, __ATOMIC_RELAXED))
			definition_note("it had over 4,096 threads at once, and the rest were not "
					"sampled");
		return;
	}

	enum ticker_kind kind =
		signal_stack_lend() ? ticker_start(settings.sample_hz ?: COUNTER_HZ) : TICKER_NONE;
	bool falls_short =
		kind == TICKER_NONE ||
		(kind == TICKER_TIMER && settings.sample_hz > 100 && !settings.samples_by_default);
	if (falls_short && !__atomic_exchange_n(&told_of[kind], true, __ATOMIC_RELAXED))
		definition_note(shortfalls[kind]);
}

static bool wants_ticks(void)
{
	return settings.sample_hz || settings.usage;
}

static void observe_process(void)
{
	/* Some of its tools abort on a tick. */
	bool has_valgrind = objects_include_valgrind();

	if (has_valgrind)
		why_not_sampled = "it was not sampled, since it ran under Valgrind";
	else if (wants_ticks() && unwinder_meets_thread_sanitizer())
		why_not_sampled = "it was not sampled, since it is built with ThreadSanitizer";
	if (settings.callstacks || settings.usage)
		stream_watcher = before_record;
	if (settings.usage) {
		usage_start();
		counters_start_process();
	}
	if (wants_ticks()) {
		told_of[TICKER_NONE] = told_of[TICKER_TIMER] = told_of_threads = false;
		ticking_threads = 0;
		handlers_start();
		tick_signal_take(on_tick);
		start_ticks();
	}
	if (settings.sample_hz && !why_not_sampled)
		crash_start(on_crash);
	if (settings.sample_hz && !settings.callstacks && !has_valgrind)
		span_long_call_watcher = on_long_call;
}
SHIM_HOOK(HOOK_PROCESS_START, observe_process);

static void observe_thread(void)
{
	if (!wants_ticks())
		return;
	tick_signal_keep();
	/* The threads of the MPI library are not the program's work. */
	if (this_thread.muted & INTERFACE_MPI)
		return;
	counters_start_thread();
	start_ticks();
}
SHIM_HOOK(HOOK_THREAD_START, observe_thread);

static void leave_thread(void)
{
	if (!wants_ticks())
		return;
	ticker_stop();
	signal_stack_take_back();
	__atomic_sub_fetch(&ticking_threads, is_counted, __ATOMIC_RELAXED);
	is_counted = false;

	struct stream *stream = recording_stream();
	if (stream)
		counters_record(stream, EVENT_COUNTERS_ALONE, clock_ticks());
	counters_stop_thread();
}
SHIM_HOOK(HOOK_THREAD_END, leave_thread);

static void leave_process(void)
{
	struct stream *stream = settings.usage ? recording_stream() : NULL;

	if (stream) {
		usage_record(stream, clock_ticks());
		counters_record(stream, EVENT_COUNTERS_ALONE, clock_ticks());
	}
}
SHIM_HOOK(HOOK_PROCESS_END, leave_process);
