#include "tools/analyse/attribution.h"

void attribution_begin(struct attribution *attribution, struct calltree *tree)
{
	*attribution = (struct attribution){
		.tree = tree,
		.current = calltree_node(tree, 0),
		.path = g_ptr_array_new(),
		.touched = g_ptr_array_new(),
	};
}

static inline struct call_totals *pending(struct attribution *attribution, struct call_node *node)
{
	if (!node->has_pending)
		g_ptr_array_add(attribution->touched, node);
	node->has_pending = true;
	return &node->pending;
}

static inline void pass_time(struct attribution *attribution, uint64_t clock)
{
	struct call_node *current = attribution->current;
	uint64_t elapsed = attribution->started ? clock - attribution->clock : 0;

	attribution->started = true;
	attribution->clock = clock;
	attribution->spent[current->activity] += elapsed;
	if (attribution->sampled && current->is_own_code) {
		attribution->unsampled += elapsed;
		return;
	}
	pending(attribution, current)->exclusive += elapsed;
	if (!current->parent)
		attribution->outside += elapsed;
}

static inline void settle(struct attribution *attribution, struct call_node *node)
{
	if (attribution->unsampled)
		pending(attribution, node)->exclusive += attribution->unsampled;
	attribution->unsampled = 0;
}

/* Beneath the node of `open`, the innermost call, if the context lies inside that: contexts know
 * nothing of the call sites that tell nodes apart. */
static struct call_node *node_of(struct attribution *attribution, const struct frame *open,
				 const struct calling_context *context)
{
	const struct calling_context *outer = context, *base = open ? open->context : NULL;
	struct call_node *node = attribution->current;
	GPtrArray *path = attribution->path;

	g_ptr_array_set_size(path, 0);
	for (; base && outer && outer != base; outer = outer->parent)
		g_ptr_array_add(path, (void *)outer->region);
	if (!base || !outer)
		return calltree_context(attribution->tree, context);
	for (guint i = path->len; i--;)
		node = calltree_child(attribution->tree, node, path->pdata[i], NULL);
	return node;
}

static inline void enter(struct attribution *attribution, struct frame *frame, bool counts)
{
	struct calltree *tree = attribution->tree;
	const struct call_node *parent =
		frame->context && frame->context->parent
			? node_of(attribution, frame->depth ? frame - 1 : NULL,
				  frame->context->parent)
			: attribution->current;
	struct call_node *node = calltree_child(tree, parent, frame->region, frame->site);
	struct call_totals *totals = pending(attribution, node);

	totals->calls += counts && node->activity != ACTIVITY_UNKNOWN;
	totals->before += attribution->outside;
	attribution->outside = 0;
	if (node->is_own_code)
		settle(attribution, attribution->current);
	frame->tag = node->id;
	attribution->current = node;
}

void attribution_step(struct attribution *attribution, const struct event *event, uint64_t clock,
		      bool counts)
{
	struct frame *frame = event->frame;

	pass_time(attribution, clock);
	if (event->kind == EVENT_ENTER) {
		enter(attribution, frame, counts);
	} else if (event->kind == EVENT_LEAVE) {
		if (attribution->current->is_own_code)
			settle(attribution, attribution->current);
		attribution->current =
			calltree_node(attribution->tree, frame->depth ? frame[-1].tag : 0);
	} else if (event->kind == EVENT_SAMPLE) {
		attribution->sampled = true;
		attribution->latest_sample = attribution->current->is_own_code
						     ? node_of(attribution, frame, event->sample)
						     : NULL;
		if (attribution->latest_sample)
			settle(attribution, attribution->latest_sample);
	}
}

void attribution_end(struct attribution *attribution, attribution_handler *take, void *data)
{
	settle(attribution, attribution->current);
	for (guint i = 0; i < attribution->touched->len; i++) {
		struct call_node *node = attribution->touched->pdata[i];

		take(node, data);
		node->pending = (struct call_totals){ 0 };
		node->has_pending = false;
	}
	g_clear_pointer(&attribution->path, g_ptr_array_unref);
	g_clear_pointer(&attribution->touched, g_ptr_array_unref);
}
