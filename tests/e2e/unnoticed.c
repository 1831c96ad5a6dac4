/* What the shim does for itself as a process starts and ends does not show in the program. */
#include "tests/support/build.h"
#include "tests/support/expect.h"
#include "tests/support/facts.h"

Test(unnoticed, starting_a_job_and_applying_a_filter_use_no_childs_resources)
{
	build_instrumented("launch/unnoticed.c", "");
	cr_assert_str_eq(must_run("TRACERUN_OUTPUT=one LD_PRELOAD=$SHIM ./app usage").out,
			 "0 0 0\n");
	cr_assert_str_eq(must_run("tracerun -o two --exclude main ./app usage").out, "0 0 0\n");
	assert_count(facts_calls(must_be_sound("one"), "main"), 1);
	assert_count(facts_calls(must_be_sound("two"), "main"), 0);
}

Test(unnoticed, a_child_from_before_the_job_keeps_its_status)
{
	build_plain("launch/unnoticed.c", "");
	cr_assert_str_eq(must_run("./app parent $SHIM").out, "7\n");
	must_be_sound("trace");
}

Test(unnoticed, an_exec_takes_no_descriptor_from_another_thread)
{
	build_plain("launch/unnoticed.c", "");
	cr_assert_str_eq(must_run("tracerun -o trace --ring 1M ./app descriptors").out, "0\n");
}
