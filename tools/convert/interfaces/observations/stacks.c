#include "tools/convert/interfaces/observations/stacks.h"

#include "shim/format/observations.h"
#include "tools/convert/core/catalogue.h"
#include "tools/convert/unify/registry.h"

/* Ids are dense, so each is an index, and a definition out of turn is damage. */
struct call_stacks {
	GPtrArray *functions, *stacks;
};

struct call_stacks *call_stacks_new(void)
{
	struct call_stacks *stacks = g_new(struct call_stacks, 1);

	stacks->functions = g_ptr_array_new_with_free_func(g_free);
	stacks->stacks = g_ptr_array_new_with_free_func(g_free);
	for (int id = 0; id < STACK_FUNCTION_FIRST; id++)
		g_ptr_array_add(stacks->functions, g_new0(struct stack_function, 1));
	g_ptr_array_add(stacks->stacks, NULL);
	return stacks;
}

void call_stacks_free(struct call_stacks *stacks)
{
	g_ptr_array_unref(stacks->functions);
	g_ptr_array_unref(stacks->stacks);
	g_free(stacks);
}

static void define_function(struct call_stacks *stacks,
			    const struct stack_function_definition *definition)
{
	if (!definition || definition->id != stacks->functions->len)
		return;

	struct stack_function function = { .start = definition->start };
	g_ptr_array_add(stacks->functions, g_memdup2(&function, sizeof function));
}

static void define_stack(struct call_stacks *stacks, const struct stack_definition *definition)
{
	if (!definition || definition->id != stacks->stacks->len ||
	    definition->parent >= definition->id || !definition->function ||
	    definition->function >= stacks->functions->len)
		return;

	const struct call_stack *parent = stacks->stacks->pdata[definition->parent];
	struct call_stack stack = { parent, stacks->functions->pdata[definition->function],
				    parent ? parent->depth + 1 : 1 };
	if (stack.depth <= CALL_STACK_DEEPEST)
		g_ptr_array_add(stacks->stacks, g_memdup2(&stack, sizeof stack));
}

void call_stacks_define(struct call_stacks *stacks, const struct record *record)
{
	if (record->kind == DEFINE_STACK_FUNCTION)
		define_function(stacks, record_as(record, struct stack_function_definition));
	else if (record->kind == DEFINE_STACK)
		define_stack(stacks, record_as(record, struct stack_definition));
}

void call_stacks_resolve(struct call_stacks *stacks, const struct process *process)
{
	static const char *const stand_ins[] = {
		[STACK_FUNCTION_OURS] = "[tracerun]",
		[STACK_FUNCTION_MISSING] = "[outer frames missing]",
		[STACK_FUNCTION_UNKNOWN] = "[generated code]",
	};

	for (guint id = 1; stacks->stacks->len > 1 && id < stacks->functions->len; id++) {
		struct stack_function *function = stacks->functions->pdata[id];
		struct source_place place =
			id < STACK_FUNCTION_FIRST
				? (struct source_place){ stand_ins[id] }
				: process_describe(process, function->start, SOURCE_LINE);

		function->ours = id == STACK_FUNCTION_OURS;
		function->symbol = place.symbol;
		function->region = registry_region(
			process->conversion->registry,
			(struct region_description){ .name = place.name,
						     .canonical_name = place.linker_name,
						     .file = place.file,
						     .line = place.line,
						     .role = OTF2_REGION_ROLE_FUNCTION,
						     .paradigm = OTF2_PARADIGM_SAMPLING });
	}
}

const struct call_stack *call_stacks_find(const struct call_stacks *stacks, uint32_t id)
{
	return id < stacks->stacks->len ? stacks->stacks->pdata[id] : NULL;
}
