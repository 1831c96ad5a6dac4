#include "tools/analyse/profile/attribution.h"

static inline struct call_totals *pending(struct attribution *attribution, struct call_node *node)
{
	if (!node->has_pending)
		g_ptr_array_add(attribution->touched, node);
	node->has_pending = true;
	return &node->pending;
}

static void receive(void *data, struct call_node *node, const struct region *stand_in,
		    uint64_t time)
{
	struct attribution *attribution = data;

	if (stand_in)
		node = calltree_child(attribution->tree, node, stand_in, NULL);
	if (!node->is_own_code) {
		attribution->spent[ACTIVITY_COMPUTE] -= time;
		attribution->spent[node->activity] += time;
		attribution->set_aside += time;
		attribution->latest_stand_in = node;
	}
	pending(attribution, node)->exclusive += time;
}

void attribution_begin(struct attribution *attribution, struct calltree *tree,
		       const struct trace *trace, const struct location *location)
{
	*attribution = (struct attribution){
		.tree = tree,
		.current = calltree_node(tree, 0),
		.sampled = trace->sample_period && trace->not_sampled &&
			   location->type == OTF2_LOCATION_TYPE_CPU_THREAD,
		.path = g_ptr_array_new(),
		.touched = g_ptr_array_new(),
	};
	sampled_time_begin(&attribution->own_code, trace, attribution->current, receive,
			   attribution);
}

static inline void pass_time(struct attribution *attribution, uint64_t time, uint64_t clock)
{
	struct call_node *current = attribution->current;
	struct duration elapsed = { 0 };

	if (attribution->started)
		elapsed = (struct duration){ time - attribution->time, clock - attribution->clock };
	attribution->started = true;
	attribution->time = time;
	attribution->clock = clock;
	if (G_UNLIKELY(current->activity == ACTIVITY_UNKNOWN) &&
	    current->place->kind == CALL_SUSPENSION) {
		attribution->suspended += elapsed.counted;
		return;
	}
	attribution->spent[current->activity] += elapsed.counted;
	if (attribution->sampled && current->is_sampled && !attribution->idle) {
		sampled_time_pass(&attribution->own_code, elapsed);
		return;
	}
	pending(attribution, current)->exclusive += elapsed.counted;
	if (!current->parent)
		attribution->outside += elapsed.counted;
}

static inline void move_to(struct attribution *attribution, struct call_node *node)
{
	attribution->current = node;
	if (attribution->sampled && node->is_sampled && node != attribution->own_code.home)
		sampled_time_move(&attribution->own_code, node);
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
	for (; open && outer && (base ? outer != base : outer->region != open->region);
	     outer = outer->parent)
		g_ptr_array_add(path, (void *)outer->region);
	if (!open || !outer)
		return calltree_context(attribution->tree, context);
	for (guint i = path->len; i--;)
		node = calltree_child(attribution->tree, node, path->pdata[i], NULL);
	return node;
}

static const struct call_node *caller_of(struct attribution *attribution, const struct frame *call)
{
	struct known_caller *known =
		&attribution->callers[((uintptr_t)call->site * UINT64_C(0x9e3779b97f4a7c15) >> 32) %
				      ATTRIBUTION_CALLERS];
	const struct call_node *inside = attribution->current;

	if (call->caller && inside->is_sampled)
		*known = (struct known_caller){ call->site, inside,
						node_of(attribution, call->depth ? call - 1 : NULL,
							call->caller) };
	return known->site == call->site && known->inside == inside ? known->caller : inside;
}

static inline void enter(struct attribution *attribution, struct frame *frame, bool counts)
{
	struct calltree *tree = attribution->tree;
	const struct call_node *parent =
		frame->context && frame->context->parent
			? node_of(attribution, frame->depth ? frame - 1 : NULL,
				  frame->context->parent)
		: frame->site && attribution->sampled ? caller_of(attribution, frame)
						      : attribution->current;
	struct call_node *node = calltree_child(tree, parent, frame->region, frame->site);
	struct call_totals *totals = pending(attribution, node);

	totals->calls += counts && node->activity != ACTIVITY_UNKNOWN;
	totals->before += attribution->outside;
	attribution->outside = 0;
	frame->tag = node->id;
	move_to(attribution, node);
}

static void take_sample(struct attribution *attribution, const struct event *event)
{
	attribution->sampled = true;
	move_to(attribution, attribution->current);
	attribution->latest_sample =
		attribution->current->is_sampled && !attribution->idle
			? node_of(attribution, event->frame, event->sample.context)
			: NULL;
	sampled_time_sample(&attribution->own_code, event, attribution->latest_sample);
}

void attribution_step(struct attribution *attribution, const struct event *event, uint64_t clock,
		      bool counts)
{
	struct frame *frame = event->frame;

	pass_time(attribution, event->time, clock);
	if (event->kind == EVENT_ENTER)
		enter(attribution, frame, counts);
	else if (event->kind == EVENT_LEAVE)
		move_to(attribution,
			calltree_node(attribution->tree, frame->depth ? frame[-1].tag : 0));
	else if (event->kind == EVENT_SAMPLE)
		take_sample(attribution, event);
}

void attribution_settle(struct attribution *attribution)
{
	sampled_time_settle(&attribution->own_code);
}

void attribution_end(struct attribution *attribution, attribution_handler *take, void *data)
{
	sampled_time_end(&attribution->own_code);
	for (guint i = 0; i < attribution->touched->len; i++) {
		struct call_node *node = attribution->touched->pdata[i];

		take(node, data);
		node->pending = (struct call_totals){ 0 };
		node->has_pending = false;
	}
	g_clear_pointer(&attribution->path, g_ptr_array_unref);
	g_clear_pointer(&attribution->touched, g_ptr_array_unref);
}
