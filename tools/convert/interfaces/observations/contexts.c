#include "tools/convert/interfaces/observations/contexts.h"

#include "tools/convert/core/stack.h"

enum {
	RECENT_CONTEXTS = 4096,
	FARTHEST_ANCHOR =
		64,         /* Open regions to look through for one that a stack has a frame of. */
	SAMPLING_TIMER = 0, /* The one interrupt generator. */
};

struct context {
	const struct context *parent;
	OTF2_RegionRef region;
	OTF2_CallingContextRef id;
	uint32_t depth;
};

static const struct context root = { .id = OTF2_UNDEFINED_CALLING_CONTEXT };

struct contexts {
	struct registry *registry;
	GMutex lock;
	GHashTable *set;
};

struct open_region {
	const struct context *context;
	const struct call_stack *called_from; /* Or NULL. */
	uint64_t serial;                      /* Of the track's frame. */
};

struct context_writer {
	struct contexts *contexts;
	struct track *track;
	GArray *open; /* struct open_region, by the track's depth. */
	const struct context *previous;
	const struct context *recent[RECENT_CONTEXTS]; /* Spares the lock. */
};

/* ---- The archive's */

static guint hash_context(const void *key)
{
	const struct context *context = key;
	uint64_t both = (uint64_t)context->parent->id << 32 | context->region;

	return (guint)((both ^ both >> 29) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static gboolean same_context(const void *left, const void *right)
{
	const struct context *a = left, *b = right;

	return a->parent == b->parent && a->region == b->region;
}

struct contexts *contexts_new(struct registry *registry)
{
	struct contexts *contexts = g_new(struct contexts, 1);

	g_mutex_init(&contexts->lock);
	contexts->registry = registry;
	contexts->set = g_hash_table_new_full(hash_context, same_context, g_free, NULL);
	return contexts;
}

void contexts_free(struct contexts *contexts)
{
	g_hash_table_unref(contexts->set);
	g_mutex_clear(&contexts->lock);
	g_free(contexts);
}

static const struct context *intern(struct contexts *contexts, struct context wanted)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&contexts->lock);
	struct context *context = g_hash_table_lookup(contexts->set, &wanted);

	if (!context) {
		wanted.id =
			registry_context(contexts->registry,
					 (struct context_row){ wanted.region, wanted.parent->id });
		context = g_memdup(&wanted, sizeof wanted);
		g_hash_table_add(contexts->set, context);
	}
	return context;
}

void contexts_write_timer(struct archive *archive, OTF2_GlobalDefWriter *writer, const char *name,
			  uint32_t hertz)
{
	OTF2_GlobalDefWriter_WriteInterruptGenerator(
		writer, SAMPLING_TIMER, archive_string(archive, name),
		OTF2_INTERRUPT_GENERATOR_MODE_TIME, OTF2_BASE_DECIMAL, -9, 1000000000 / hertz);
}

/* ---- A track's */

struct context_writer *context_writer_new(struct contexts *contexts, struct track *track)
{
	struct context_writer *writer = g_new0(struct context_writer, 1);
	struct open_region none = { &root };

	writer->contexts = contexts;
	writer->track = track;
	writer->open = g_array_new(FALSE, FALSE, sizeof none);
	writer->previous = &root;
	g_array_append_val(writer->open, none);
	return writer;
}

void context_writer_free(struct context_writer *writer)
{
	g_array_unref(writer->open);
	g_free(writer);
}

static const struct open_region *open_at(const struct context_writer *writer, size_t depth)
{
	return &g_array_index(writer->open, struct open_region, depth);
}

static const struct context *child_of(struct context_writer *writer, const struct context *parent,
				      OTF2_RegionRef region)
{
	struct context wanted = { .parent = parent, .region = region, .depth = parent->depth + 1 };
	const struct context **recent = &writer->recent[hash_context(&wanted) % RECENT_CONTEXTS];

	if (!*recent || !same_context(*recent, &wanted))
		*recent = intern(writer->contexts, wanted);
	return *recent;
}

static uint32_t shared_depth(const struct call_stack *a, const struct call_stack *b)
{
	while (a && b && a != b) {
		if (a->depth > b->depth)
			a = a->parent;
		else
			b = b->parent;
	}
	return a && b ? a->depth : 0;
}

/* How many outer frames of `stack` the open regions stand for. A region is found in the stack by
 * its own stack, by its function, or else as the innermost of our wrappers. */
static uint32_t covered_depth(const struct context_writer *writer, const struct call_stack *stack)
{
	size_t innermost = writer->open->len - 1;
	uint32_t to_wrapper = 0;

	for (size_t depth = innermost; depth && innermost - depth < FARTHEST_ANCHOR; depth--) {
		const struct call_stack *called_from = open_at(writer, depth)->called_from;
		const void *host = writer->track->stack->frames[depth].host;
		const struct call_stack *frame = stack;

		if (called_from)
			return MAX(to_wrapper, shared_depth(called_from, stack));
		while (frame && !(host ? frame->symbol == host : frame->ours))
			frame = frame->parent;
		if (frame && host)
			return MAX(to_wrapper, frame->depth);
		if (frame)
			to_wrapper = frame->depth - 1;
	}
	return to_wrapper;
}

/* The innermost open region's context, with the frames of `stack` that lie inside it. */
static const struct context *context_of(struct context_writer *writer,
					const struct call_stack *stack)
{
	const struct context *context = open_at(writer, writer->open->len - 1)->context;
	uint32_t covered = stack ? covered_depth(writer, stack) : 0;
	OTF2_RegionRef inner[CALL_STACK_DEEPEST];
	size_t count = 0;

	/* Our own frames show only where they take the time. */
	for (const struct call_stack *frame = stack; frame && frame->depth > covered;
	     frame = frame->parent)
		if (!frame->ours || frame == stack)
			inner[count++] = frame->region;
	while (count)
		context = child_of(writer, context, inner[--count]);
	return context;
}

/* One more than the frames that `context` has entered since the previous event. */
static uint32_t unwind_distance(const struct context_writer *writer, const struct context *context)
{
	const struct context *a = writer->previous, *b = context;

	while (a != b) {
		if (a->depth > b->depth)
			a = a->parent;
		else
			b = b->parent;
	}
	return context->depth - a->depth + 1;
}

void context_enter(struct context_writer *writer, const struct call_stack *stack,
		   OTF2_AttributeList *attributes)
{
	struct track *track = writer->track;
	const struct context *caller = context_of(writer, stack);
	struct open_region open = { child_of(writer, caller, stack_top(track->stack)->region),
				    stack, stack_top(track->stack)->serial };

	OTF2_EvtWriter_CallingContextEnter(track->writer, attributes, track->now, open.context->id,
					   unwind_distance(writer, caller) + 1);
	g_array_append_val(writer->open, open);
	writer->previous = open.context;
}

void context_leave(struct context_writer *writer, OTF2_AttributeList *attributes)
{
	const struct context *context = open_at(writer, writer->open->len - 1)->context;

	OTF2_EvtWriter_CallingContextLeave(writer->track->writer, attributes, writer->track->now,
					   context->id);
	g_array_set_size(writer->open, writer->open->len - 1);
	writer->previous = context->parent;
}

/* Where calls have plain records, their contexts are made only when something needs them. */
static void catch_up(struct context_writer *writer)
{
	const struct stack *stack = writer->track->stack;
	size_t known = MIN(writer->open->len - 1, stack->depth);

	while (known && open_at(writer, known)->serial != stack->frames[known].serial)
		known--;
	g_array_set_size(writer->open, known + 1);
	for (size_t depth = known + 1; depth <= stack->depth; depth++) {
		struct open_region open = { child_of(writer, open_at(writer, depth - 1)->context,
						     stack->frames[depth].region),
					    NULL, stack->frames[depth].serial };

		g_array_append_val(writer->open, open);
	}
}

OTF2_CallingContextRef context_of_caller(struct context_writer *writer,
					 const struct call_stack *stack, OTF2_RegionRef region)
{
	catch_up(writer);

	const struct context *caller = context_of(writer, stack);
	struct open_region next = { child_of(writer, caller, region), NULL,
				    writer->track->stack->last_serial + 1 };
	g_array_append_val(writer->open, next);
	return caller->id;
}

void context_sample(struct context_writer *writer, const struct call_stack *stack,
		    OTF2_AttributeList *attributes)
{
	catch_up(writer);

	const struct context *context = context_of(writer, stack);
	OTF2_EvtWriter_CallingContextSample(writer->track->writer, attributes, writer->track->now,
					    context->id, unwind_distance(writer, context),
					    SAMPLING_TIMER);
	writer->previous = context;
}
