#include "tests/support/build.h"
#include "tests/support/expect.h"
#include "tests/support/facts.h"

#define OUTER "outer{inner{inlined} library_entry{library_helper}}"

static void build_nested(const char *compiler, const char *flags)
{
	need_command(compiler);
	must_run("build() { %s -O2 -g -finstrument-functions $PROGRAMS/core/nested.c \"$@\"; }\n"
		 "build -DLIBRARY -shared -fPIC -o libnested.so && build %s -L. -lnested "
		 "-Wl,-rpath,. -o app",
		 compiler, flags);
}

static void assert_named_and_placed(const char *compiler, const char *flags)
{
	build_nested(compiler, flags);
	must_run("tracerun -o trace ./app");

	struct facts *facts = must_be_sound("trace");
	cr_assert_str_eq(facts_timeline(facts, 0), "main{" OUTER " " OUTER "}");
	assert_count(facts_tally(facts->call_sites, "inner from outer at nested.c:32"), 1);
	assert_count(facts_tally(facts->call_sites, "inlined from inner"), 1);
}

Test(functions, gcc_hooks_give_names_and_call_sites)
{
	assert_named_and_placed("gcc", "");
}

Test(functions, clang_hooks_give_names_and_call_sites)
{
	assert_named_and_placed("clang", "");
}

Test(functions, a_program_at_a_fixed_address_is_named_too)
{
	assert_named_and_placed("gcc", "-no-pie -Wl,-z,max-page-size=0x200000");
}

Test(functions, the_monotonic_clock_gives_the_same_calls_and_true_times)
{
	build_nested("gcc", "");
	must_run("tracerun --clock monotonic -o one ./app && tracerun --clock monotonic -o two "
		 "sleep .2");
	cr_assert_str_eq(facts_timeline(must_be_sound("one"), 0), "main{" OUTER " " OUTER "}");
	cr_assert_geq(must_be_sound("two")->seconds, 0.2);
}

Test(functions, times_hold_across_the_counters_epochs)
{
	g_autoptr(GTimer) timer = g_timer_new();

	must_run("tracerun -o trace sleep 2.5");
	cr_assert_geq(must_be_sound("trace")->seconds, 2.5);
	cr_assert_leq(must_be_sound("trace")->seconds, g_timer_elapsed(timer, NULL));
}

Test(functions, cxx_names_are_demangled)
{
	build_instrumented("core/containers.cpp", "");
	must_run("tracerun -o trace ./app 2");
	assert_count(facts_calls(must_be_sound("trace"), "model::Table::fill(long, int)"), 2);
}

Test(functions, a_stripped_program_gives_offsets_and_its_debug_file_names)
{
	build_nested("gcc", "");
	const char *offset =
		must_run("nm app | sed -n 's/^0*\\(.*\\) t outer$/app+0x\\1/p' | tr -d '\\n'").out;

	must_run("objcopy --only-keep-debug app symbols && strip app && tracerun -o one ./app");
	assert_count(facts_calls(must_be_sound("one"), offset), 2);
	must_run("objcopy --add-gnu-debuglink=symbols app && tracerun -o two ./app");
	assert_count(facts_calls(must_be_sound("two"), "outer"), 2);
}

static void assert_no_wrong_names(const char *flags, const char *change, const char *told)
{
	build_nested("gcc", flags);
	assert_contains(must_run("tracerun -o trace sh -c './app && %s'", change).err, told);

	struct facts *facts = must_be_sound("trace");
	assert_count(facts_calls(facts, "app+0x*"), 7);
	assert_count(facts_calls(facts, "library_helper"), 2);
}

Test(functions, a_replaced_program_gives_offsets)
{
	assert_no_wrong_names("", "cp libnested.so app", "has changed since it was traced");
}

Test(functions, a_replaced_program_without_a_build_id_gives_offsets)
{
	assert_no_wrong_names("-Wl,--build-id=none", "cp libnested.so app", "has changed");
}

Test(functions, a_deleted_program_gives_offsets)
{
	assert_no_wrong_names("", "rm app", "no longer exists");
}

#define JUMPED "descend{descend{descend^}^ afterwards}"

Test(functions, gcc_exceptions_and_jumps_nest_rightly)
{
	build_instrumented("core/unwinding.cpp", "");
	must_run("tracerun -o trace ./app");
	cr_assert_str_eq(facts_timeline(must_be_sound("trace"), 0),
			 "main{relay{thrower} afterwards relay{thrower} afterwards " JUMPED "}");
}

Test(functions, clang_exceptions_have_inferred_leaves)
{
	need_command("clang++");
	must_run("clang++ -O1 -g -finstrument-functions $PROGRAMS/core/unwinding.cpp -o app && "
		 "tracerun -o trace ./app");
	cr_assert_str_eq(facts_timeline(must_be_sound("trace"), 0),
			 "main{relay{thrower^}^ afterwards relay{thrower^}^ afterwards " JUMPED
			 "}");
}

Test(functions, a_jump_to_before_the_first_event_closes_the_interrupted_call)
{
	build_plain("core/timed_out.c", "");
	must_run("tracerun -o trace ./app");
	cr_assert_str_eq(facts_timeline(must_be_sound("trace"), 0), "pipe read^ close");
}

Test(functions, threads_may_load_and_unload_plugins_at_the_same_time)
{
	must_run("for name in alpha omega; do gcc -g -finstrument-functions -DWORK=${name}_work "
		 "-shared -fPIC $PROGRAMS/core/plugins.c -o $name.so || exit; done");
	build_plain("core/plugins.c", "");
	must_run("tracerun -o trace ./app");

	struct facts *facts = must_be_sound("trace");
	assert_count(facts_calls(facts, "alpha_work"), 2000);
	assert_count(facts_calls(facts, "omega_work"), 2000);
}

Test(functions, coroutines_that_follow_each_other_share_a_location)
{
	build_instrumented("core/tasks.c", "");
	must_run("tracerun -o trace ./app");

	struct facts *facts = must_be_sound("trace");
	assert_count(facts->locations->len, 2);
	assert_count(facts_tally(facts_location(facts, 0)->calls, "resume"), 1000);
	assert_count(facts_tally(facts_location(facts, 1)->calls, "yield"), 500);
	cr_assert(g_str_has_prefix(facts_timeline(facts, 1), "body{yield} body{yield}"));
}

Test(functions, a_handler_may_fill_chunks_under_an_interrupted_event)
{
	build_instrumented("core/long_handler.c", "");
	/* A limit on address space makes the chunks small. */
	char *counts = must_run("ulimit -Sv 4000000; tracerun --throttle=off -o trace ./app").out;
	struct facts *facts = must_be_sound("trace");

	assert_count(facts_calls(facts, "step"), strtoull(counts, NULL, 10));
	assert_count(facts_calls(facts, "handled"), 1200000);
	must_run("tracerun --throttle=off --ring 32K -o ring ./app");
	assert_count(facts_calls(must_be_sound("ring"), "main"), 1);
}

Test(functions, lives_beside_address_sanitizer_and_jemalloc)
{
	build_instrumented("core/locks.c", "-fsanitize=address");
	must_run("tracerun -o one ./app 10 && TRACERUN_OUTPUT=two LD_PRELOAD=$SHIM ./app 10");
	assert_count(facts_calls(must_be_sound("one"), "pthread_spin_lock"), 20);
	assert_count(facts_calls(must_be_sound("two"), "work"), 2);

	build_instrumented("core/locks.c", "");
	if (*shell_run("LD_PRELOAD=libjemalloc.so.2 /bin/true").err)
		cr_skip_test("jemalloc is not installed");
	must_run("LD_PRELOAD=libjemalloc.so.2 tracerun -o three ./app 10 && "
		 "TRACERUN_OUTPUT=four LD_PRELOAD=libjemalloc.so.2:$SHIM ./app 10");
	assert_count(facts_calls(must_be_sound("three"), "pthread_spin_lock"), 20);
	assert_count(facts_calls(must_be_sound("four"), "pthread_spin_lock"), 20);
}
