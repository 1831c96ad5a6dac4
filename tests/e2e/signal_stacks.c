/* Sampling leaves the program's signal stacks and handlers as they are untraced. */
#include "tests/support/expect.h"
#include "tests/support/facts.h"

static void assert_unharmed(const char *choice, const char *sampled)
{
	must_run("gcc -O1 -g -D_FORTIFY_SOURCE=2 -Wl,-z,now -pthread "
		 "$PROGRAMS/observe/signal_stacks.c -o stacks");
	cr_assert_str_eq(must_run("./stacks %s", choice).out, "ok\n");
	cr_assert_str_eq(must_run("tracerun -o t --sample 5000 ./stacks %s", choice).out, "ok\n");

	struct facts *facts = must_be_sound("t");
	if (sampled)
		cr_assert_gt(facts_tally(facts->samples, sampled), 0);
}

Test(signal_stacks, a_tiny_or_unmapped_one_is_never_written)
{
	assert_unharmed("unused", "burn");
}

Test(signal_stacks, a_handler_may_fill_its_stack_and_is_sampled_there)
{
	assert_unharmed("full", "burn");
	assert_contains(must_run("tracerun export --format folded -o f t && cat f").out,
			";in_handler;burn_at_the_bottom;burn ");
	must_run("! grep -v '^main' f | grep in_handler");
}

Test(signal_stacks, one_that_disarms_itself_does_so)
{
	assert_unharmed("disarming", "burn");
}

Test(signal_stacks, handlers_nest_on_the_stack_that_they_would_have)
{
	assert_unharmed("nested", "burn");
}

Test(signal_stacks, the_program_reads_back_its_own_actions)
{
	assert_unharmed("actions", NULL);
}

Test(signal_stacks, a_fortified_jump_leaves_the_handler_of_an_overflow)
{
	assert_unharmed("overflow", NULL);
}

Test(signal_stacks, interrupted_code_keeps_its_registers)
{
	assert_unharmed("registers", NULL);
}

Test(signal_stacks, a_coroutine_may_fill_its_stack)
{
	assert_unharmed("coroutine", "burn");
}

Test(signal_stacks, one_from_a_raw_system_call_needs_room_only_for_the_kernel)
{
	assert_unharmed("raw", "burn");
}

Test(signal_stacks, one_from_before_sampling_began_is_kept_too)
{
	assert_unharmed("early", "burn");
}
