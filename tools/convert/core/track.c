#include "tools/convert/core/track.h"

#include "tools/convert/core/stack.h"
#include "tools/convert/unify/registry.h"
#include "tools/otf2/vocabulary.h"
#include "tools/spool/reader.h"

enum {
	FARTHEST_CALLER = 1024
};

struct track *track_new(struct process *process, enum stream_kind kind)
{
	struct track *track = g_new0(struct track, 1);

	track->process = process;
	track->kind = kind;
	track->type = OTF2_LOCATION_TYPE_CPU_THREAD;
	track->chunks = g_array_new(FALSE, FALSE, sizeof(struct chunk));
	track->counters = g_array_new(FALSE, FALSE, sizeof(struct chunk));
	track->counted = g_array_new(FALSE, FALSE, sizeof(struct counted_calls));
	track->inside = track->inside_function = OTF2_UNDEFINED_REGION;
	return track;
}

void track_free(struct track *track)
{
	g_array_unref(track->chunks);
	g_array_unref(track->counters);
	g_array_unref(track->counted);
	g_free(track->name);
	g_free(track);
}

void stack_prepare(struct conversion *conversion)
{
	stack_free(stack_new(conversion));
}

struct stack *stack_new(struct conversion *conversion)
{
	struct stack *stack = g_new0(struct stack, 1);

	stack->capacity = 64;
	stack->frames = g_new0(struct frame, stack->capacity);
	stack->frames[0].region = OTF2_UNDEFINED_REGION;
	stack->site_attribute =
		registry_attribute(conversion->registry, ATTRIBUTE_CALL_SITE, OTF2_TYPE_STRING);
	stack->inferred_attribute =
		registry_attribute(conversion->registry, ATTRIBUTE_INFERRED, OTF2_TYPE_UINT8);
	stack->gap_attribute =
		registry_attribute(conversion->registry, ATTRIBUTE_GAP, OTF2_TYPE_UINT8);
	return stack;
}

void stack_free(struct stack *stack)
{
	g_free(stack->frames);
	g_free(stack->uses);
	g_free(stack);
}

void stack_grow(struct stack *stack, OTF2_RegionRef region)
{
	if (stack->depth + 1 == stack->capacity)
		stack->frames = g_renew(struct frame, stack->frames, stack->capacity *= 2);
	if (region >= stack->use_count) {
		size_t count = 2 * (size_t)region + 16;

		stack->uses = g_renew(struct region_use, stack->uses, count);
		memset(stack->uses + stack->use_count, 0,
		       (count - stack->use_count) * sizeof *stack->uses);
		stack->use_count = count;
	}
}

void stack_unwind(struct track *track, size_t depth, uint8_t why)
{
	struct stack *stack = track->stack;

	while (stack->depth > depth) {
		OTF2_AttributeList_AddUint8(track->leave_attributes, stack->inferred_attribute,
					    why);
		stack_pop(track, track->leave_attributes);
	}
	stack_top(stack)->excess = 0;
	stack_top(stack)->in_hidden_call = false;
}

void stack_return_to(struct track *track, const void *caller)
{
	const struct stack *stack = track->stack;
	size_t first_stale = 0;

	for (size_t depth = stack->depth; depth && stack->depth - depth < FARTHEST_CALLER;
	     depth--) {
		const void *host = stack->frames[depth].host;

		if (host == caller) {
			if (first_stale)
				stack_unwind(track, first_stale - 1, INFERRED_UNWOUND);
			return;
		}
		if (host)
			first_stale = depth;
	}
}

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
