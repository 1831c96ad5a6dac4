#include "wrappers/stacks/stacks.h"

#include "shim/format/observations.h"
#include "shim/shim.h"
#include "wrappers/stacks/python_frames.h"
#include "wrappers/stacks/walk.h"

enum {
	DEEPEST_STACK = 256,
	/* Older versions have several for each of Python's, which are not shown. */
	MOST_FRAMES_WITH_PYTHON = 8 * DEEPEST_STACK,
	/* Beyond so many, new stacks name only functions, and lose lines and inlined calls. */
	MOST_EXACT_STACKS = 500000,
	/* About 100 MB of tables. Beyond it, a new stack ends at the last frame that is known. */
	MOST_STACKS = 2000000,
};

static struct map stacks; /* By parent and function. */
static uint32_t last_stack;
static SHIM_THREAD_LOCAL uint32_t latest_sampled;

static void start_stacks(void)
{
	struct stacks_wanted wanted = {
		settings.sample_hz, (settings.callstacks ? 0 : STACKS_KEEP_PLAIN_CALLS) |
					    (settings.samples_by_default ? STACKS_BY_DEFAULT : 0)
	};

	stacks = (struct map){ 0 };
	last_stack = latest_sampled = 0;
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

static void add_native_frame(struct frame_list *list, const struct frame_rule *rule)
{
	if (list->count < list->capacity &&
	    (rule->function != STACK_FUNCTION_OURS || !list->count ||
	     list->functions[list->count - 1] != STACK_FUNCTION_OURS))
		list->functions[list->count++] = list->exact ? rule->instruction : rule->function;
}

/* Those that only start the program or the thread are left out. `python` may be NULL. */
static void list_functions(struct walk *walk, struct python_walk *python, struct frame_list *list)
{
	size_t steps_left = python ? MOST_FRAMES_WITH_PYTHON : DEEPEST_STACK, wanted = 1;
	const struct frame_rule *rule;
	bool goes_on;

	do {
		rule = walk_rule(walk);
		goes_on = walk_step(walk, rule);
		if (!python || !rule->in_python ||
		    !python_frames_add(python, rule, walk->registers[REGISTER_STACK], list))
			add_native_frame(list, rule);
		if (rule->function != STACK_FUNCTION_OURS && !rule->in_libc &&
		    rule->layout.kind != FRAME_OUTERMOST && list->count)
			wanted = list->count;
	} while (goes_on && --steps_left && list->count < list->capacity);

	/* A coroutine's stack ends in libc, with no mark. */
	bool is_whole = !goes_on && (rule->layout.kind == FRAME_OUTERMOST || rule->in_libc);
	if (is_whole && wanted < list->count)
		list->count = wanted;
	if (python && python->frame) {
		if (!is_whole && list->count < list->capacity)
			list->functions[list->count++] = STACK_FUNCTION_MISSING;
		python_frames_add_rest(python, list);
		is_whole = true;
	}
	if (!is_whole || list->count == list->capacity)
		list->functions[list->count++] = STACK_FUNCTION_MISSING;
}

enum occasion {
	AT_TICK,
	IN_CALL,
	NATIVE_ONLY,
};

/* 0 if Python was caught halfway between two of its frames. */
static uint32_t stack_of(struct walk walk, enum occasion occasion)
{
	uint32_t functions[DEEPEST_STACK + 1], stack = 0;
	struct frame_list list = { functions, 0, DEEPEST_STACK, last_stack < MOST_EXACT_STACKS };
	struct python_walk python;
	bool runs_python =
		occasion != NATIVE_ONLY && python_walk_begin(&python, occasion == IN_CALL);

	if (!unwinder_started())
		return 0;
	list_functions(&walk, runs_python ? &python : NULL, &list);
	if (runs_python && python.is_broken)
		return 0;
	/* In a call, the innermost is the wrapper's. */
	for (size_t i = list.count; i > (occasion == IN_CALL); i--) {
		uint32_t deeper = stack_with(stack, functions[i - 1]);

		if (!deeper)
			break;
		stack = deeper;
	}
	return stack;
}

/* To drop a sample would lose its time, and the one before is the likeliest to be alike. */
uint32_t stack_of_signal(const ucontext_t *context)
{
	return latest_sampled = stack_of(walk_from_signal(context), AT_TICK) ?: latest_sampled;
}

uint32_t stack_of_crash(const ucontext_t *context)
{
	return stack_of(walk_from_signal(context), AT_TICK)
		       ?: stack_of(walk_from_signal(context), NATIVE_ONLY);
}

uint32_t stack_of_caller(void)
{
	uint32_t stack = stack_of(walk_from_here(), IN_CALL);

	signal_fence(); /* A tail call would take this frame away. */
	return stack;
}
