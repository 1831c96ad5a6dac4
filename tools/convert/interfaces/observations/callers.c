#include "tools/convert/interfaces/observations/callers.h"

#include "shim/format/observations.h"

enum {
	FARTHEST_RECORD = 256
};

/* The sample may have fallen in a wrapper beneath the call's, which recorded nothing. */
static const struct stored_stack *caller_in_sample(const struct stored_stack *sample,
						   const struct point_entry *call)
{
	for (const struct stored_stack *caller = sample; (caller = caller->outside_wrapper);)
		if ((uint32_t)caller->instruction == call->instruction)
			return caller;
	return NULL;
}

const struct stored_stack *caller_ahead(const struct call_stacks *stacks,
					const struct point_entry *call, struct lookahead *ahead)
{
	struct record record;
	const struct stored_stack *guess = NULL; /* From a sample that may end short of the call. */

	for (int left = FARTHEST_RECORD, depth = 0;
	     left && depth >= 0 && lookahead_next(ahead, &record); left--) {
		depth += (record.kind == EVENT_ENTER) - (record.kind == EVENT_LEAVE);
		if (depth)
			continue;
		if (record.kind == EVENT_LONG_CALL_STACK)
			return call_stacks_find(stacks, record.argument);

		const struct weighted_sample *sample =
			record.kind == EVENT_WEIGHTED_SAMPLE
				? record_as(&record, struct weighted_sample)
				: NULL;
		const struct stored_stack *stack =
			sample ? call_stacks_find(stacks, sample->stack) : NULL;
		const struct stored_stack *caller = stack ? caller_in_sample(stack, call) : NULL;
		if (caller)
			return caller;
		if (stack && !guess)
			guess = stack->outside_wrapper;
	}
	return guess;
}

OTF2_StringRef caller_site(const struct process *process, const struct stored_stack *stack)
{
	return catalogue_site_text(process,
				   catalogue_site(process, stack->best_site->instruction).place);
}

void caller_improve_site(const struct process *process, const struct stored_stack *caller,
			 struct point_entry *call)
{
	if (!caller->best_site)
		return;
	/* A CUDA call has none, and a frame without a line may be of the static runtime. */
	if (call->site ? caller->best_site->origin < call->site_origin
		       : catalogue_site(process, caller->best_site->instruction).place.file != NULL)
		call->site = caller_site(process, caller);
}
