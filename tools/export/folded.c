/* Folded stacks, "outer;inner WEIGHT", summed over the selected threads. The weight is the time
 * spent in the innermost call itself, in nanoseconds, or where samples were asked for their number,
 * where one that stands for several periods counts as so many. */
#include "tools/base/message.h"
#include "tools/base/output.h"
#include "tools/base/text.h"
#include "tools/export/window.h"

#include <inttypes.h>
#include <math.h>

enum {
	/* Each stack repeats its callers, so the file grows with the square of the depth. */
	DEEPEST_STACK = 2048
};

/* A stack. Its children are found by name, so that equal lines are one. */
struct node {
	struct node *parent;
	const char *name; /* One pointer for each distinct name. */
	unsigned depth;
	int64_t ns; /* Samples may take a little more from it than it has. */
	double samples;
	struct node *recent_child; /* Saves most look-ups. */
	struct node *first_child, *sibling;
};

struct folder {
	struct node root;
	GHashTable *nodes;
	GStringChunk *strings;
	const char **names;     /* By region. */
	struct node **contexts; /* By calling context. */
	uint64_t sample_period;
	bool is_sampled_by_default, sampled, cut;

	GHashTable *callers; /* By call site: the latest that the trace has named. */
	GPtrArray *stack;    /* The nodes of the open calls, by depth. It only grows. */
	struct node *current;
	uint64_t since;
};

static guint hash_node(const void *key)
{
	const struct node *node = key;

	return g_direct_hash(node->parent) * 31 + g_direct_hash(node->name);
}

static gboolean same_node(const void *left, const void *right)
{
	const struct node *a = left, *b = right;

	return a->parent == b->parent && a->name == b->name;
}

static const char *name_of(struct folder *folder, const struct region *region)
{
	if (!folder->names[region->index]) {
		g_autofree char *name = text_printable(*region->name ? region->name : "(unnamed)");

		folder->names[region->index] =
			g_string_chunk_insert_const(folder->strings, g_strdelimit(name, ";", ':'));
	}
	return folder->names[region->index];
}

static struct node *child_of(struct folder *folder, struct node *parent,
			     const struct region *region)
{
	const char *name = name_of(folder, region);

	if (parent->recent_child && parent->recent_child->name == name)
		return parent->recent_child;
	if (parent->depth == DEEPEST_STACK) {
		folder->cut = true;
		return parent;
	}

	struct node wanted = { parent, name, parent->depth + 1, .sibling = parent->first_child };
	struct node *child = g_hash_table_lookup(folder->nodes, &wanted);
	if (!child) {
		parent->first_child = child = g_memdup(&wanted, sizeof wanted);
		g_hash_table_add(folder->nodes, child);
	}
	parent->recent_child = child;
	return child;
}

static void add_contexts(struct folder *folder, const GPtrArray *contexts)
{
	for (unsigned i = 0; i < contexts->len; i++) {
		const struct calling_context *context = contexts->pdata[i];
		struct node *parent =
			context->parent ? folder->contexts[context->parent->index] : &folder->root;

		folder->contexts[i] = child_of(folder, parent, context->region);
	}
}

/* Only long calls have their caller in the trace. The rest get that of the latest from their site.
 */
static struct node *caller_of(struct folder *folder, const struct frame *frame)
{
	if (frame->depth || !frame->site)
		return folder->current;
	if (frame->caller)
		g_hash_table_insert(folder->callers, (void *)frame->site,
				    folder->contexts[frame->caller->index]);
	return g_hash_table_lookup(folder->callers, frame->site) ?: folder->current;
}

static void enter(struct folder *folder, const struct frame *frame)
{
	folder->current = frame->context
				  ? folder->contexts[frame->context->index]
				  : child_of(folder, caller_of(folder, frame), frame->region);
	if (frame->depth >= folder->stack->len)
		g_ptr_array_set_size(folder->stack, (int)frame->depth + 1);
	folder->stack->pdata[frame->depth] = folder->current;
}

/* Such samples only divide the time that no exact call accounts for. */
static void fold_default_sample(struct folder *folder, const struct event *event)
{
	const struct region *open = event->frame ? event->frame->region : NULL;

	if (open && (open->paradigm != OTF2_PARADIGM_OPENMP || open->activity != ACTIVITY_COMPUTE))
		return;
	folder->current->ns -= (int64_t)event->sample.weight;
	folder->contexts[event->sample.context->index]->ns += (int64_t)event->sample.weight;
}

static void fold_event(const struct event *event, void *data)
{
	struct folder *folder = data;

	if (event->kind == EVENT_SAMPLE && folder->is_sampled_by_default) {
		fold_default_sample(folder, event);
	} else if (event->kind == EVENT_SAMPLE) {
		bool is_weighted = folder->sample_period && event->sample.cpu_time != UNKNOWN;

		folder->contexts[event->sample.context->index]->samples +=
			is_weighted ? (double)event->sample.weight / (double)folder->sample_period
				    : 1;
		folder->sampled = true;
	}
	if (event->kind != EVENT_ENTER && event->kind != EVENT_LEAVE)
		return;

	uint32_t depth = event->frame->depth;
	folder->current->ns += (int64_t)(event->time - folder->since);
	folder->since = event->time;
	if (event->kind == EVENT_ENTER)
		enter(folder, event->frame);
	else
		folder->current = depth ? folder->stack->pdata[depth - 1] : &folder->root;
}

static bool fold_locations(struct folder *folder, const struct export_request *request,
			   GError **error)
{
	struct progress *bar = window_progress(request);
	bool read = true;

	for (unsigned i = 0; read && i < request->trace->locations->len; i++) {
		const struct location *location = request->trace->locations->pdata[i];

		if (selection_has(request->selection, location->process))
			read = window_read(request, location, fold_event, folder, bar, error);
	}
	progress_finish(bar);
	return read;
}

/* `line` holds the callers of these children, and is left as it was. */
static void write_children(const struct folder *folder, const struct node *parent, GString *line,
			   struct output *output)
{
	size_t callers = line->len;

	for (const struct node *node = parent->first_child; node; node = node->sibling) {
		uint64_t weight = folder->sampled ? (uint64_t)llround(node->samples)
						  : (uint64_t)MAX(node->ns, 0);
		size_t stack = g_string_append(line, node->name)->len;

		g_string_append_printf(line, " %" PRIu64 "\n", weight);
		if (weight)
			output_write(output, line->str, line->len);
		g_string_append_c(g_string_truncate(line, stack), ';');
		write_children(folder, node, line, output);
		g_string_truncate(line, callers);
	}
}

bool export_folded(const struct export_request *request, GError **error)
{
	const struct trace *trace = request->trace;
	g_autoptr(GHashTable) nodes = g_hash_table_new_full(hash_node, same_node, g_free, NULL);
	g_autoptr(GStringChunk) strings = g_string_chunk_new(BUFSIZ);
	g_autofree const char **names = g_new0(const char *, trace->regions->len);
	g_autofree struct node **contexts = g_new0(struct node *, trace->contexts->len);
	g_autoptr(GHashTable) callers = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) stack = g_ptr_array_new();
	g_autoptr(GString) line = g_string_new(NULL);
	struct folder folder = { { 0 },         nodes, strings, names, contexts, .callers = callers,
				 .stack = stack };
	struct output output;

	if (!output_open(&output, request->path, error))
		return false;
	folder.current = &folder.root;
	folder.sample_period = trace->sample_period;
	folder.is_sampled_by_default = trace->is_sampled_by_default;
	add_contexts(&folder, trace->contexts);

	bool complete = fold_locations(&folder, request, error);
	if (complete)
		write_children(&folder, &folder.root, line, &output);
	if (complete && folder.cut)
		message("calls nested more than %d deep are charged to their caller at that depth",
			DEEPEST_STACK);
	return output_close(&output, complete, error);
}
