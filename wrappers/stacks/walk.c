#include "wrappers/stacks/walk.h"

#include "shim/format/observations.h"
#include "shim/shim.h"
#include "wrappers/functions/hook_stubs.h"
#include "wrappers/patches/returns.h"
#include "wrappers/python/interpreter.h"

enum {
	SMALLEST_PAGE = 4096,
	REMEMBERED_PAGES = 16,
	ADDRESS_BITS = 48, /* AArch64 signs return addresses in the bits above. */
};

static const struct frame_rule unknown_code = { .function = STACK_FUNCTION_UNKNOWN,
						.instruction = STACK_FUNCTION_UNKNOWN };

static struct map rules;        /* By instruction. */
static struct map functions;    /* Ids, by their start. */
static struct map script_lines; /* Ids, by their place. */
static uint32_t next_function;

static SHIM_THREAD_LOCAL uintptr_t readable_pages[REMEMBERED_PAGES];

static void forget_rules(void)
{
	rules = functions = script_lines = (struct map){ 0 };
	next_function = STACK_FUNCTION_FIRST;
}
SHIM_HOOK(HOOK_PROCESS_START, forget_rules);

static void forget_unloaded_rules(void)
{
	map_forget(&rules, object_exists_at);
	map_forget(&functions, object_exists_at);
}
SHIM_HOOK(HOOK_MODULE_UNLOADED, forget_unloaded_rules);

/* ---- Rules */

static uint32_t define_function(place_t start, place_t instruction)
{
	struct stack_function_definition definition = { next_function, 0, start, instruction };

	return definition_put(DEFINE_STACK_FUNCTION, &definition, sizeof definition, NULL, 0)
		       ? next_function++
		       : STACK_FUNCTION_UNKNOWN;
}

static void name_rule(struct frame_rule *rule, uintptr_t address, uintptr_t start)
{
	place_t start_place = rule->place - (address - start);

	if (!(rule->function = (uint32_t)map_get(&functions, start)))
		map_set(&functions, start, rule->function = define_function(start_place, 0));
	rule->instruction = define_function(start_place, rule->place);
}

uint32_t walk_function_of_script(place_t function, place_t line)
{
	uint32_t id = (uint32_t)map_get(&script_lines, line);

	if (likely(id))
		return id;
	process_lock();
	if (!(id = (uint32_t)map_get(&script_lines, line)))
		map_set(&script_lines, line, id = define_function(function, line));
	process_unlock();
	return id;
}

static bool is_ours(const struct loaded_object *object)
{
	return (uintptr_t)is_ours - object->start < object->end - object->start ||
	       strstr(object->name, "lib/tracerun/");
}

static __attribute__((noinline)) const struct frame_rule *learn_rule(uintptr_t address)
{
	struct loaded_object object;

	address = trampoline_origin(hook_stub_origin(address));
	if (!unwinder_started() || !object_at((const void *)address, &object))
		return &unknown_code;

	place_t place = place_of((const void *)address);
	process_lock();
	struct frame_rule *rule = (struct frame_rule *)map_get(&rules, address);
	if (!rule && (rule = arena_take(sizeof *rule))) {
		uintptr_t start = unwinder_describe(&object, address, &rule->layout);

		rule->place = place;
		rule->function = rule->instruction = STACK_FUNCTION_OURS;
		if (!is_ours(&object))
			name_rule(rule, address, start);
		rule->in_libc =
			strstr(object.name, "/libc.so.") || strstr(object.name, "/libpthread.so.");
		rule->in_mpi_module = strstr(object.name, "lib/tracerun/mpi-");
		rule->in_python = interpreter_holds(address);
		rule->is_python_evaluator = start == interpreter.evaluator;
		map_set(&rules, address, (uintptr_t)rule);
	}
	process_unlock();
	return rule ?: &unknown_code;
}

const struct frame_rule *walk_rule(const struct walk *walk)
{
	return (const struct frame_rule *)map_get(&rules, walk->address)
		       ?: learn_rule(walk->address);
}

/* ---- Steps */

/* Unwind tables can be wrong, above all those of assembly code. */
static bool is_readable(uintptr_t address)
{
	uintptr_t page = address / SMALLEST_PAGE;
	uintptr_t *remembered = &readable_pages[table_mix(page) % REMEMBERED_PAGES];

	if (!page || address % sizeof address)
		return false;
	if (unlikely(*remembered != page) && !memory_is_readable(address))
		return false;
	*remembered = page;
	return true;
}

/* 0 if it cannot be known. */
SHIM_INLINE uintptr_t evaluate(const struct walk *walk, const struct formula *formula)
{
	if (formula->base == REGISTER_COUNT)
		return 0;

	uintptr_t value = walk->registers[formula->base] + formula->offsets[0];
	for (unsigned i = 1; i <= formula->loads; i++) {
		if (!is_readable(value))
			return 0;
		value = *(const uintptr_t *)value + formula->offsets[i];
	}
	return value;
}

/* The return stub of a patched function is no frame of the program's. Returns whether it was one.
 */
static bool skip_return_stub(struct walk *walk)
{
	const struct return_target *target = return_target_at(walk->address);

	if (likely(!target))
		return false;
	if (walk->address % RETURN_STUB_SIZE >= STUB_HAS_PUSHED)
		walk->registers[REGISTER_STACK] += sizeof(void *);
	walk->address = (uintptr_t)target->site - 1;
	return true;
}

bool walk_step(struct walk *walk, const struct frame_rule *rule)
{
	const struct frame_layout *layout = &rule->layout;
	const struct formula *stack = &layout->caller_registers[REGISTER_STACK];
	struct walk caller;

	if (layout->kind != FRAME_CALLED)
		return false;

	/* Only a signal's frame has the stack pointer stored in it. What it interrupted made no
	 * call, and may be on another stack. */
	bool interrupted = stack->loads && stack->base == REGISTER_STACK;
	caller.address =
		evaluate(walk, &layout->caller_address) & ((UINT64_C(1) << ADDRESS_BITS) - 1);
	for (size_t i = 0; i < REGISTER_COUNT; i++)
		caller.registers[i] = evaluate(walk, &layout->caller_registers[i]);
	if (caller.address < SMALLEST_PAGE ||
	    (!interrupted && caller.registers[REGISTER_STACK] < walk->registers[REGISTER_STACK]))
		return false;
	if (!skip_return_stub(&caller))
		caller.address -= !interrupted;
	*walk = caller;
	return true;
}

struct walk walk_from_signal(const ucontext_t *context)
{
	const mcontext_t *machine = &context->uc_mcontext;

#if defined(__x86_64__)
	struct walk walk = { machine->gregs[REG_RIP],
			     { machine->gregs[REG_RSP], machine->gregs[REG_RBP],
			       machine->gregs[REG_RBX] } };

	skip_return_stub(&walk);
	return walk;
#else
	return (struct walk){ machine->pc, { machine->sp, machine->regs[29], machine->regs[30] } };
#endif
}
