#include "tools/convert/interfaces/observations/stacks.h"

#include "shim/format/observations.h"
#include "tools/convert/unify/registry.h"

/* What a stack function adds to a path. */
struct stack_frame {
	place_t start, instruction;
	GArray *regions; /* Its function's, and those of the inlined ones. NULL until it is used. */
	const void *symbol;
	enum code_origin origin;
	bool in_runtime;
};

/* Ids are dense, so each is an index, and a definition out of turn is damage. */
struct call_stacks {
	GArray *frames;      /* struct stack_frame */
	GArray *definitions; /* struct stack_definition */
	struct stored_stack *stored;
	GHashTable *paths;
};

static guint hash_path(const void *key)
{
	const struct call_stack *path = key;

	return g_direct_hash(path->parent) * 31 + path->region;
}

static gboolean same_path(const void *left, const void *right)
{
	const struct call_stack *a = left, *b = right;

	return a->parent == b->parent && a->region == b->region && a->symbol == b->symbol;
}

static void clear_frame(void *frame)
{
	g_clear_pointer(&((struct stack_frame *)frame)->regions, g_array_unref);
}

struct call_stacks *call_stacks_new(void)
{
	struct call_stacks *stacks = g_new0(struct call_stacks, 1);

	stacks->frames = g_array_new(FALSE, TRUE, sizeof(struct stack_frame));
	g_array_set_clear_func(stacks->frames, clear_frame);
	g_array_set_size(stacks->frames, STACK_FUNCTION_FIRST);
	stacks->definitions =
		g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct stack_definition)), 1);
	stacks->paths = g_hash_table_new_full(hash_path, same_path, g_free, NULL);
	return stacks;
}

void call_stacks_free(struct call_stacks *stacks)
{
	g_array_unref(stacks->frames);
	g_array_unref(stacks->definitions);
	g_hash_table_unref(stacks->paths);
	g_free(stacks->stored);
	g_free(stacks);
}

void call_stacks_take_over(struct call_stacks *stacks, struct call_stacks *earlier)
{
	GHashTable *empty = stacks->paths;

	stacks->paths = earlier->paths;
	earlier->paths = empty;
}

static void define_frame(struct call_stacks *stacks, const struct record *record)
{
	struct stack_function_definition definition = { 0 };

	memcpy(&definition, record->payload, MIN(record->size, sizeof definition));
	if (definition.id == stacks->frames->len)
		g_array_append_vals(
			stacks->frames,
			&(struct stack_frame){ definition.start, definition.instruction }, 1);
}

static void define_stack(struct call_stacks *stacks, const struct stack_definition *definition)
{
	if (definition && definition->id == stacks->definitions->len &&
	    definition->parent < definition->id && definition->function &&
	    definition->function < stacks->frames->len)
		g_array_append_vals(stacks->definitions, definition, 1);
}

void call_stacks_define(struct call_stacks *stacks, const struct record *record)
{
	if (record->kind == DEFINE_STACK_FUNCTION)
		define_frame(stacks, record);
	else if (record->kind == DEFINE_STACK)
		define_stack(stacks, record_as(record, struct stack_definition));
}

static void add_region(struct stack_frame *frame, const struct process *process,
		       struct source_place place, const char *library)
{
	OTF2_RegionRef region =
		registry_region(process->conversion->registry,
				(struct region_description){ .name = place.name,
							     .canonical_name = place.linker_name,
							     .description = library,
							     .file = place.file,
							     .line = place.line,
							     .role = OTF2_REGION_ROLE_FUNCTION,
							     .paradigm = OTF2_PARADIGM_SAMPLING });

	g_array_append_val(frame->regions, region);
}

static void resolve_code(struct stack_frame *frame, const struct process *process)
{
	const char *path = catalogue_module_path(process, frame->start);
	enum code_origin origin = catalogue_origin(process, frame->start);
	g_autofree char *library = origin == CODE_OWN ? NULL : g_path_get_basename(path);
	bool is_script = place_module(frame->start) == MODULE_OF_SCRIPTS;
	struct source_place place = process_describe(
		process, frame->start, origin == CODE_RUNTIME ? SOURCE_NAME : SOURCE_LINE);

	frame->symbol = place.symbol;
	frame->in_runtime = origin == CODE_RUNTIME && !is_script;
	add_region(frame, process, place, library);
	if (frame->in_runtime || !frame->instruction)
		return;
	frame->origin = catalogue_site(process, frame->instruction).origin;
	if (!place.file || is_script)
		return;

	const GArray *inlined = symbols_inlined(process->conversion->symbols,
						catalogue_module(process, frame->start),
						place_address(frame->instruction));
	for (guint i = 0; i < inlined->len; i++) {
		place = g_array_index(inlined, struct source_place, i);
		if (!place.file || !g_str_has_suffix(place.file, "/tracerun.h"))
			add_region(frame, process, place, library);
	}
}

static const struct stack_frame *frame_of(struct call_stacks *stacks, const struct process *process,
					  uint32_t id)
{
	static const char *const stand_ins[] = {
		[STACK_FUNCTION_OURS] = "[tracerun]",
		[STACK_FUNCTION_MISSING] = "[outer frames missing]",
		[STACK_FUNCTION_UNKNOWN] = "[generated code]",
	};
	struct stack_frame *frame = &g_array_index(stacks->frames, struct stack_frame, id);

	if (frame->regions)
		return frame;
	frame->regions = g_array_new(FALSE, FALSE, sizeof(OTF2_RegionRef));
	frame->origin = CODE_RUNTIME;
	frame->in_runtime = id == STACK_FUNCTION_OURS;
	if (id < STACK_FUNCTION_FIRST)
		add_region(frame, process, (struct source_place){ stand_ins[id] }, NULL);
	else
		resolve_code(frame, process);
	return frame;
}

static const struct call_stack *extend(struct call_stacks *stacks, const struct call_stack *parent,
				       struct call_stack wanted)
{
	wanted.parent = parent;
	wanted.depth = parent ? parent->depth + 1 : 1;
	if (wanted.depth > CALL_STACK_DEEPEST)
		return parent;

	struct call_stack *path = g_hash_table_lookup(stacks->paths, &wanted);
	if (!path)
		g_hash_table_add(stacks->paths, path = g_memdup(&wanted, sizeof wanted));
	return path;
}

static void resolve_stack(struct call_stacks *stacks, const struct process *process,
			  const struct stack_definition *definition)
{
	const struct stack_frame *frame = frame_of(stacks, process, definition->function);
	const struct stored_stack *parent = &stacks->stored[definition->parent];
	struct stored_stack *stack = &stacks->stored[definition->id];
	bool ours = definition->function == STACK_FUNCTION_OURS;

	*stack = *parent;
	stack->instruction = frame->instruction;
	stack->origin = frame->origin;
	for (guint i = 0; i < frame->regions->len; i++)
		stack->path =
			extend(stacks, stack->path,
			       (struct call_stack){
				       .region = g_array_index(frame->regions, OTF2_RegionRef, i),
				       .symbol = frame->symbol,
				       .ours = ours });
	if (ours)
		stack->outside_wrapper = definition->parent ? parent : NULL;
	if (!frame->in_runtime)
		stack->outside_runtime = stack;
	if (frame->origin != CODE_RUNTIME &&
	    (!stack->best_site || frame->origin <= stack->best_site->origin))
		stack->best_site = stack;
}

void call_stacks_resolve(struct call_stacks *stacks, const struct process *process)
{
	stacks->stored = g_new0(struct stored_stack, stacks->definitions->len);
	for (guint id = 1; id < stacks->definitions->len; id++)
		resolve_stack(stacks, process,
			      &g_array_index(stacks->definitions, struct stack_definition, id));
}

const struct stored_stack *call_stacks_find(const struct call_stacks *stacks, uint32_t id)
{
	return id && id < stacks->definitions->len ? &stacks->stored[id] : NULL;
}
