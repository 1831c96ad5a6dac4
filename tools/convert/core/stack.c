#include "tools/convert/core/stack.h"

#include "tools/convert/unify/registry.h"
#include "tools/otf2/vocabulary.h"

enum {
	FARTHEST_CALLER = 1024
};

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
