/* The hooks that -finstrument-functions has each function call. */
#include "wrappers/functions/hook_sites.h"
#include "wrappers/functions/open_calls.h"
#include "wrappers/functions/patching.h"
#include "wrappers/functions/removed_exits.h"

#define FAST_PATH __attribute__((aligned(64), hot))
#define SLOW_PATH static __attribute__((noinline, cold))

/* A function may be throttled while calls of it are open. Those are the outermost, so a leave that
 * finds no counted call open belongs to one of them and is recorded. */
SHIM_INLINE bool count_leave(struct call_counter *counter)
{
	if (unlikely(counter->left == counter->entered))
		return false;
	counter->left++;
	return true;
}

/* Returns whether a pause hides the event. Calls from before the pause still get their leaves. */
static bool hidden_by_pause(struct stream *stream, bool enters)
{
	uint32_t pause = recording_paused();

	if (!pause)
		return false;
	if (stream->pause_number != pause) {
		stream->pause_number = pause;
		stream->paused_depth = 0;
	}
	if (!enters && !stream->paused_depth)
		return false;
	stream->paused_depth += enters ? 1 : -1;
	return true;
}

/* An excluded function takes no part in a pause's count of open calls, since it may have lost one
 * of its hooks and not yet the other. Nor does one that has lost its exit. */
static bool is_hidden(struct stream *stream, void *function, void *site, void *hook, bool enters)
{
	const struct point *point =
		recording_paused() && settings.filtered
			? point_of_function(function, site, enters ? hook : NULL)
			: NULL;

	return (point && point->treatment == POINT_EXCLUDED) ||
	       (recording_paused() && exit_is_removed(function)) || hidden_by_pause(stream, enters);
}

/* Returns false for a leave that must be recorded after all. */
static bool count(struct stream *stream, const struct point *point, bool enters)
{
	struct call_counter *counter =
		stream_counter(stream, point->counter_page, point->counter_index);

	if (counter && enters)
		counter->entered++;
	return !counter || enters || count_leave(counter);
}

/* Returns whether the event is to be recorded. If not, it is counted. */
static bool is_to_record(struct stream *stream, const struct point *point, bool enters,
			 uint32_t round)
{
	const void *function = point->region, *site = point->site;

	while (point && __atomic_load_n(&point->treatment, __ATOMIC_ACQUIRE) != POINT_COUNTED) {
		if (!enters || open_calls_add(stream, function, round))
			return true;
		open_calls_remove(stream, function);
		round = throttle_round();
		point = point_table_find(function, site);
	}
	return point && !count(stream, point, enters);
}

/* `hook` is the address that the hook returns to. */
SLOW_PATH void record_slowly(void *function, void *site, void *hook, bool enters, uintptr_t frame,
			     uint64_t taken)
{
	bool patch_is_due = this_thread.until_patch < 0;

	if (patch_is_due)
		this_thread.until_patch = 0;
	stream_give_back(this_thread.stream, taken, 1);

	struct stream *stream = gate_pass();
	if (!stream || is_hidden(stream, function, site, hook, enters))
		return;
	if (exit_is_lost(function)) {
		spool_count_loss(enters ? 2 : 0);
		return;
	}

	uint32_t round = throttle_round();
	const struct point *point = point_of_function(function, site, enters ? hook : NULL);
	if (point && patch_is_due && point->fast_treatment != POINT_RECORDED)
		this_thread.until_patch = patching_consider(point, hook);
	if (!point || point->treatment == POINT_EXCLUDED)
		return;
	if (settings.max_depth && !(enters ? depth_limit_enter : depth_limit_leave)(
					  &stream->depth_limit, point->id, frame))
		return;

	if (!is_to_record(stream, point, enters, round))
		return;
	if (!enters)
		open_calls_remove(stream, function);
	stream_put_function(stream, enters ? EVENT_ENTER : EVENT_LEAVE, point->id);
}

/* These return whether the event is dealt with. If not, `*taken` is as for stream_try_put_word().
 */

SHIM_INLINE bool enter_quickly(void *function, uint64_t word, uint32_t round, uint64_t *taken)
{
	struct stream *stream = this_thread.stream;

	if (open_calls_add(stream, function, round) &&
	    likely(stream_try_put_word(stream, word, clock_counter(), taken)))
		return true;
	open_calls_remove(stream, function);
	return false;
}

SHIM_INLINE bool leave_quickly(void *function, uint64_t enter_word, uint64_t *taken)
{
	struct stream *stream = this_thread.stream;
	uint64_t word = enter_word + word_make(EVENT_LEAVE - EVENT_ENTER, 0, 0);

	if (unlikely(!stream_try_put_word(stream, word, clock_counter(), taken)))
		return false;
	open_calls_remove(stream, function);
	return true;
}

SHIM_INLINE bool record_quickly(void *function, void *site, bool enters, uint64_t *taken)
{
	uint32_t round = enters ? throttle_round() : 0;
	const struct point *point = point_find(function, site);

	if (unlikely(!point))
		return false;

	uint64_t word = point->enter_word;
	if (likely(word != 0))
		return enters ? enter_quickly(function, word, round, taken)
			      : leave_quickly(function, word, taken);

	uint8_t treatment = __atomic_load_n(&point->fast_treatment, __ATOMIC_ACQUIRE);
	if (unlikely(treatment == POINT_RECORDED || --this_thread.until_patch < 0))
		return false;
	if (treatment == POINT_EXCLUDED)
		return true;

	struct call_counter *page = this_thread.stream->counters[point->counter_page];
	if (unlikely(!page))
		return false;
	if (!enters)
		return count_leave(&page[point->counter_index]);
	page[point->counter_index].entered++;
	return true;
}

FAST_PATH void __cyg_profile_func_enter(void *function, void *site)
{
	uint64_t taken = 0;

	if (!record_quickly(function, site, true, &taken))
		record_slowly(function, site, CALL_SITE, true, (uintptr_t)__builtin_dwarf_cfa(),
			      taken);
}

FAST_PATH void __cyg_profile_func_exit(void *function, void *site)
{
	uint64_t taken = 0;

	if (!record_quickly(function, site, false, &taken))
		record_slowly(function, site, CALL_SITE, false, (uintptr_t)__builtin_dwarf_cfa(),
			      taken);
}
