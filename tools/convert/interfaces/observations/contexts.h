/* OTF2's calling contexts. Each is a path of open regions and of the stack frames between them, so
 * that a sample lies beneath the annotation, parallel region or call that it was taken in. */
#pragma once

#include "tools/convert/core/track.h"
#include "tools/convert/interfaces/observations/stacks.h"
#include "tools/convert/unify/registry.h"

/* Those of the whole archive. Tracks add to it from any thread. */
struct contexts;

struct contexts *contexts_new(struct registry *registry);
void contexts_free(struct contexts *contexts);

/* Defines what takes the samples. */
void contexts_write_timer(struct archive *archive, OTF2_GlobalDefWriter *writer, const char *name,
			  uint32_t hertz);

/* Writes one track's enters, leaves and samples. */
struct context_writer;

struct context_writer *context_writer_new(struct contexts *contexts, struct track *track);
void context_writer_free(struct context_writer *writer);

/* For the track's innermost region. `stack` is where it was called from, or NULL. */
void context_enter(struct context_writer *writer, const struct call_stack *stack,
		   OTF2_AttributeList *attributes);
void context_leave(struct context_writer *writer, OTF2_AttributeList *attributes);

/* In place of those two: the context that `region`, which is about to get a plain Enter, is called
 * from. It is undefined if that is outside everything. */
OTF2_CallingContextRef context_of_caller(struct context_writer *writer,
					 const struct call_stack *stack, OTF2_RegionRef region);

void context_sample(struct context_writer *writer, const struct call_stack *stack,
		    OTF2_AttributeList *attributes);
