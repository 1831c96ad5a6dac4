#include "tools/convert/interfaces/observations/callers.h"

#include "shim/format/observations.h"

enum {
	FARTHEST_RECORD = 256
};

const struct stored_stack *caller_ahead(const struct call_stacks *stacks, struct lookahead *ahead)
{
	struct record record;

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
		if (stack)
			return stack->outside_wrapper;
	}
	return NULL;
}

OTF2_StringRef caller_site(const struct process *process, const struct stored_stack *stack)
{
	return catalogue_site_text(process,
				   catalogue_site(process, stack->best_site->instruction).place);
}

void caller_improve_site(const struct process *process, const struct stored_stack *caller,
			 struct point_entry *call)
{
	if (caller->best_site && caller->best_site->origin < call->site_origin)
		call->site = caller_site(process, caller);
}
