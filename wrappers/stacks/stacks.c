#include "wrappers/stacks/stacks.h"

#include "shim/format/observations.h"
#include "shim/shim.h"
#include "wrappers/stacks/walk.h"

enum {
	DEEPEST_STACK = 256,
	/* Beyond so many, new stacks name only functions, and lose lines and inlined calls. */
	MOST_EXACT_STACKS = 500000,
	/* About 100 MB of tables. Beyond it, a new stack ends at the last frame that is known. */
	MOST_STACKS = 2000000,
};

static struct map stacks; /* By parent and function. */
static uint32_t last_stack;

static void start_stacks(void)
{
	struct stacks_wanted wanted = {
		settings.sample_hz, (settings.callstacks ? 0 : STACKS_KEEP_PLAIN_CALLS) |
					    (settings.samples_by_default ? STACKS_BY_DEFAULT : 0)
	};

	stacks = (struct map){ 0 };
	last_stack = 0;
	if (settings.sample_hz || settings.callstacks)
		definition_put(DEFINE_STACKS_WANTED, &wanted, sizeof wanted, NULL, 0);
}
SHIM_HOOK(HOOK_PROCESS_START, start_stacks);

static uint32_t stack_with(uint32_t parent, uint32_t function)
{
	uint64_t key = (uint64_t)parent << 32 | function;
	uint32_t id = (uint32_t)map_get(&stacks, key);

	if (likely(id) || last_stack == MOST_STACKS)
		return id;

	process_lock();
	struct stack_definition definition = { last_stack + 1, parent, function };
	if (!(id = (uint32_t)map_get(&stacks, key)) && last_stack < MOST_STACKS &&
	    definition_put(DEFINE_STACK, &definition, sizeof definition, NULL, 0)) {
		map_set(&stacks, key, id = ++last_stack);
		if (last_stack == MOST_STACKS)
			definition_note("it had over 2,000,000 distinct call paths, so later ones "
					"lack their inner frames");
	}
	process_unlock();
	return id;
}

/* Stores the functions, the innermost first, and returns how many. Those that only start the
 * program or the thread are left out. */
static size_t list_functions(struct walk *walk, uint32_t functions[DEEPEST_STACK + 1])
{
	const struct frame_rule *rule;
	size_t count = 0, steps = 0, wanted = 1;

	do {
		rule = walk_rule(walk);
		bool ours = rule->function == STACK_FUNCTION_OURS;

		if (!ours || !count || functions[count - 1] != STACK_FUNCTION_OURS)
			functions[count++] =
				last_stack < MOST_EXACT_STACKS ? rule->instruction : rule->function;
		if (!ours && !rule->in_libc && rule->layout.kind != FRAME_OUTERMOST)
			wanted = count;
	} while (++steps < DEEPEST_STACK && walk_step(walk, rule));

	/* A coroutine's stack ends in libc, with no mark. */
	if (steps < DEEPEST_STACK && (rule->layout.kind == FRAME_OUTERMOST || rule->in_libc))
		return wanted;
	functions[count] = STACK_FUNCTION_MISSING;
	return count + 1;
}

static uint32_t stack_of(struct walk walk, size_t skipped)
{
	uint32_t functions[DEEPEST_STACK + 1], stack = 0;

	if (!unwinder_started())
		return 0;
	for (size_t i = list_functions(&walk, functions); i > skipped; i--) {
		uint32_t deeper = stack_with(stack, functions[i - 1]);

		if (!deeper)
			break;
		stack = deeper;
	}
	return stack;
}

uint32_t stack_of_signal(const ucontext_t *context)
{
	return stack_of(walk_from_signal(context), 0);
}

uint32_t stack_of_caller(void)
{
	uint32_t stack = stack_of(walk_from_here(), 1);

	signal_fence(); /* A tail call would take this frame away. */
	return stack;
}
