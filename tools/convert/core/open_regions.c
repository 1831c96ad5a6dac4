#include "tools/convert/core/open_regions.h"

#include "tools/convert/core/stack.h"
#include "tools/otf2/vocabulary.h"

size_t track_depth(const struct track *track)
{
	return track->stack->depth;
}

void track_enter(struct track *track, OTF2_RegionRef region)
{
	stack_push(track, &(struct point_entry){ .region = region });
}

void track_leave(struct track *track, OTF2_RegionRef region)
{
	const struct stack *stack = track->stack;
	size_t depth = stack->depth;

	if (region >= stack->use_count || !stack->uses[region].open)
		return;
	while (stack->frames[depth].region != region)
		depth--;
	if (depth < stack->depth)
		stack_unwind(track, depth, INFERRED_UNWOUND);
	stack_pop(track, track->leave_attributes);
}

void track_unwind(struct track *track, size_t depth)
{
	stack_unwind(track, depth, INFERRED_UNWOUND);
}

void track_cut_off(struct track *track, size_t depth)
{
	stack_unwind(track, depth, INFERRED_CUT_OFF);
}

void track_close(struct track *track, size_t depth)
{
	while (track->stack->depth > depth)
		stack_pop(track, NULL);
}

static void mark_gap(struct track *track, uint8_t cause, bool begins)
{
	if (track->in_gap == begins)
		return;
	track->in_gap = begins;
	OTF2_AttributeList_AddUint8(track->attributes, track->stack->gap_attribute, cause);
	OTF2_EvtWriter_MeasurementOnOff(track->writer, track->attributes, track->now,
					begins ? OTF2_MEASUREMENT_OFF : OTF2_MEASUREMENT_ON);
}

void track_begin_gap(struct track *track, uint8_t cause)
{
	mark_gap(track, cause, true);
}

void track_end_gap(struct track *track)
{
	mark_gap(track, GAP_LOST, false);
}

uint64_t track_frame_serial(const struct track *track, size_t depth)
{
	return depth <= track->stack->depth ? track->stack->frames[depth].serial : UINT64_MAX;
}

OTF2_RegionRef track_frame_region(const struct track *track, size_t depth)
{
	return track->stack->frames[depth].region;
}

bool track_expect(struct track *track, struct unfinished unfinished)
{
	struct frame *frame = stack_top(track->stack);

	if (!track->stack->depth)
		return false;
	stack_complete(track, frame);
	frame->unfinished = unfinished;
	return true;
}

const struct unfinished *track_take_expected(struct track *track,
					     void (*complete)(struct track *,
							      const struct unfinished *))
{
	struct unfinished *unfinished = &stack_top(track->stack)->unfinished;

	if (unfinished->complete != complete)
		return NULL;
	unfinished->complete = NULL;
	return unfinished;
}
