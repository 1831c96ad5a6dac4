#include "wrappers/patches/passage.h"
#include "wrappers/patches/returns.h"

#include <errno.h>

bool passage_has_xsave;

/* The address in place of a hook's says that it is patched: see struct point_definition. */
static const struct point *point_of_patched(const void *function, const void *site)
{
	const struct point *point = point_of_function(function, site, (const char *)function + 1);

	return point && point->treatment != POINT_EXCLUDED ? point : NULL;
}

/* Only a call that was recorded has a stub, so neither a pause nor throttling hides its leave. */
void passage_record_leave(const struct return_target *target, uintptr_t frame)
{
	int saved_errno = errno;
	struct stream *stream = gate_pass();
	const struct point *point =
		stream ? point_of_patched(target->function, target->site) : NULL;

	if (point &&
	    (!settings.max_depth || depth_limit_leave(&stream->depth_limit, point->id, frame)))
		stream_put_function(stream, EVENT_LEAVE, point->id);
	errno = saved_errno;
}

struct next_step passage_return_slowly(struct passage *passage, const uint64_t *taken)
{
	stream_give_back(this_thread.stream, *taken, 1);
	passage_record_leave(return_target_of(passage->origin), (uintptr_t)&passage->site);
	return (struct next_step){ 0 };
}

/* The collector of a language that makes code as it runs may look for its own return addresses. */
static uintptr_t stub_for(const struct trampoline *trampoline, const void *site)
{
	return return_stub_find(trampoline, site)
		       ?: object_exists_at(site) ? return_stub_make(trampoline, site)
						 : 0;
}

/* Returns the stub that the call goes through, or 0. */
static uintptr_t record_enter(const struct trampoline *trampoline, struct passage *passage)
{
	struct stream *stream =
		trampoline_records(trampoline) && !process_locked() ? gate_pass() : NULL;
	const struct point *point = stream && !recording_paused()
					    ? point_of_patched(trampoline->function, passage->site)
					    : NULL;

	if (!point)
		return 0;
	if (__atomic_load_n(&point->treatment, __ATOMIC_ACQUIRE) == POINT_COUNTED) {
		struct call_counter *counter =
			stream_counter(stream, point->counter_page, point->counter_index);

		if (counter)
			counter->entered++;
		return 0;
	}

	uintptr_t stub = stub_for(trampoline, passage->site);
	if (!stub)
		spool_count_loss(2);
	else if (!settings.max_depth ||
		 depth_limit_enter(&stream->depth_limit, point->id, (uintptr_t)&passage->site))
		stream_put_function(stream, EVENT_ENTER, point->id);
	return stub;
}

struct next_step passage_enter_slowly(struct passage *passage, const uint64_t *taken)
{
	const struct trampoline *trampoline = trampoline_before(passage->origin);
	const struct return_target *jumper = return_target_at((uintptr_t)passage->site);
	int saved_errno = errno;

	stream_give_back(this_thread.stream, *taken, 1);
	if (jumper) {
		passage_record_leave(jumper, (uintptr_t)&passage->site);
		passage->site = jumper->site;
	}

	uintptr_t stub = record_enter(trampoline, passage);
	errno = saved_errno;
	return (struct next_step){ stub ?: (uintptr_t)trampoline->body, stub != 0 };
}
