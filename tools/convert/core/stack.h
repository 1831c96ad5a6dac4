/* A track's open regions, and the Enter and Leave records that they give. It mends what a jump, an
 * exception or a death left unbalanced. Translators use it through open_regions.h. */
#pragma once

#include "tools/convert/core/catalogue.h"
#include "tools/convert/core/track.h"

struct frame {
	OTF2_RegionRef region;
	uint32_t function_depth;
	uint32_t excess;     /* Functions inside it that are open beyond the depth limit. */
	bool in_hidden_call; /* An excluded call is open inside it, whose records are dropped too.
			      */
	const void *host;
	uint64_t serial;
	struct unfinished unfinished;
};

struct region_use {
	uint32_t open;
	OTF2_StringRef last_site;
};

/* Writes an Enter or a Leave in another way. The frame is the innermost at both. */
struct edge_writer {
	void (*enter)(struct track *track, OTF2_AttributeList *attributes);
	void (*leave)(struct track *track, OTF2_AttributeList *attributes);
};

struct stack {
	const struct edge_writer *edge_writer; /* Or NULL. */
	struct frame *frames;                  /* The first stands for no region. */
	size_t depth, capacity;
	struct region_use *uses; /* By region. */
	size_t use_count;
	uint64_t last_serial;
	OTF2_AttributeRef site_attribute, inferred_attribute, gap_attribute;
};

/* Registers the attributes, so that their ids do not depend on which track comes first. */
void stack_prepare(struct conversion *conversion);

struct stack *stack_new(struct conversion *conversion);
void stack_free(struct stack *stack);

/* Makes room for one more frame, of `region`. */
void stack_grow(struct stack *stack, OTF2_RegionRef region);

/* Closes regions until `depth` are open. `why` is an enum inferred_leave. */
void stack_unwind(struct track *track, size_t depth, uint8_t why);

/* clang calls no exit hooks while an exception unwinds. A call from a function whose frame is not
 * the innermost shows that the frames above it are gone. */
void stack_return_to(struct track *track, const void *caller);

static inline struct frame *stack_top(const struct stack *stack)
{
	return &stack->frames[stack->depth];
}

static inline void frame_open(struct stack *stack, struct frame *frame,
			      const struct point_entry *point)
{
	frame->region = point->region;
	frame->function_depth = frame[-1].function_depth + point->function;
	frame->excess = 0;
	frame->in_hidden_call = false;
	frame->host = point->host;
	frame->serial = ++stack->last_serial;
	frame->unfinished.complete = NULL;
}

static inline void stack_push(struct track *track, const struct point_entry *point)
{
	struct stack *stack = track->stack;
	OTF2_AttributeList *attributes = point->function ? NULL : track->attributes;

	if (G_UNLIKELY(stack->depth + 1 == stack->capacity || point->region >= stack->use_count))
		stack_grow(stack, point->region);

	struct frame *frame = &stack->frames[++stack->depth];
	struct region_use *use = &stack->uses[point->region];

	frame_open(stack, frame, point);
	use->open++;
	if (point->function ? point->site != use->last_site : point->site != 0)
		OTF2_AttributeList_AddStringRef(attributes = track->attributes,
						stack->site_attribute, point->site);
	use->last_site = point->site;
	if (G_UNLIKELY(stack->edge_writer))
		stack->edge_writer->enter(track, attributes);
	else
		OTF2_EvtWriter_Enter(track->writer, attributes, track->now, point->region);
}

static inline void stack_complete(struct track *track, struct frame *frame)
{
	if (G_UNLIKELY(frame->unfinished.complete)) {
		struct unfinished unfinished = frame->unfinished;

		frame->unfinished.complete = NULL;
		unfinished.complete(track, &unfinished);
	}
}

static inline void stack_pop(struct track *track, OTF2_AttributeList *attributes)
{
	struct stack *stack = track->stack;
	struct frame *frame = stack_top(stack);

	stack_complete(track, frame);
	if (G_UNLIKELY(stack->edge_writer))
		stack->edge_writer->leave(track, attributes);
	else
		OTF2_EvtWriter_Leave(track->writer, attributes, track->now, frame->region);
	stack->uses[frame->region].open--;
	stack->depth--;
}
