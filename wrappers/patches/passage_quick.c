/* The Makefile has this compiled to use the general registers alone. It must call nothing. */
#include "wrappers/patches/passage.h"
#include "wrappers/patches/returns.h"

static const struct next_step slowly = { 0 };

SHIM_INLINE bool leave_quickly(const struct return_target *target, uint64_t *taken)
{
	const struct point *point = point_find(target->function, target->site);
	uint64_t word = likely(point) ? point->enter_word : 0;

	return likely(word) &&
	       likely(stream_try_put_word(this_thread.stream,
					  word + word_make(EVENT_LEAVE - EVENT_ENTER, 0, 0),
					  clock_counter(), taken));
}

struct next_step passage_return_quickly(struct passage *passage, uint64_t *taken)
{
	return (struct next_step){ leave_quickly(return_target_of(passage->origin), taken) };
}

struct next_step passage_enter_quickly(struct passage *passage, uint64_t *taken)
{
	const struct trampoline *trampoline = trampoline_before(passage->origin);
	const struct return_target *jumper = return_target_at((uintptr_t)passage->site);

	/* A function that ends in a jump to this one is over. */
	if (unlikely(jumper)) {
		if (!leave_quickly(jumper, taken))
			return slowly;
		passage->site = jumper->site;
		*taken = 0;
	}

	const struct point *point = trampoline_records(trampoline)
					    ? point_find(trampoline->function, passage->site)
					    : NULL;
	uint64_t word = likely(point) ? point->enter_word : 0;
	if (likely(word)) {
		uintptr_t stub = return_stub_find(trampoline, passage->site);

		return likely(stub) && likely(stream_try_put_word(this_thread.stream, word,
								  clock_counter(), taken))
			       ? (struct next_step){ stub, true }
			       : slowly;
	}

	struct call_counter *page = point && point->fast_treatment == POINT_COUNTED
					    ? this_thread.stream->counters[point->counter_page]
					    : NULL;
	if (!page)
		return slowly;
	page[point->counter_index].entered++;
	return (struct next_step){ (uintptr_t)trampoline->body };
}
