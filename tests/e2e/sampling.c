/* --sample and --callstacks. */
#include "tests/support/facts.h"
#include "tests/support/report.h"

#define SPLIT "gcc -O2 -g $PROGRAMS/observe/split.c -o split && "
#define AWKWARD "gcc -O1 -g -Wl,-z,now $PROGRAMS/observe/awkward.c -o awkward && "

static double percent_in(const struct facts *facts, const char *function)
{
	return 100.0 * (double)facts_tally(facts->samples, function) /
	       (double)facts_tally(facts->samples, "*");
}

static void assert_split(void)
{
	struct facts *facts = must_be_sound("t");

	cr_assert_float_eq(percent_in(facts, "most"), 60, 5);
	cr_assert_float_eq(percent_in(facts, "some"), 30, 5);
	cr_assert_float_eq(percent_in(facts, "little"), 10, 5);
}

/* Lines of "outer;inner SAMPLES". */
static const char *folded(void)
{
	return must_run("tracerun export --format folded -o folded t && echo && cat folded").out;
}

static void assert_stack(const char *pattern)
{
	const char *stacks = folded();

	cr_assert(g_regex_match_simple(pattern, stacks, G_REGEX_MULTILINE, 0), "no %s in%s",
		  pattern, stacks);
}

static struct facts *run_awkward(const char *options, const char *choice)
{
	cr_assert_str_eq(must_run(AWKWARD "tracerun -o t %s ./awkward %s", options, choice).out,
			 "ok\n");
	return must_be_sound("t");
}

Test(sampling, an_optimised_program_is_split_within_five_points)
{
	must_run(SPLIT "tracerun -o t --sample 1000 ./split 500");
	assert_split();
	assert_stack("^main;middle;little \\d+$");

	json_object *report = report_json("t");
	cr_assert_gt(
		report_number(report_find(report, "regions", "name", "most"), "exclusive_seconds"),
		0.25);
	assert_value(report_find(report, "tree", "name", "middle"), "depth", 1);
}

Test(sampling, a_bare_preload_samples_too)
{
	must_run(SPLIT "TRACERUN_SAMPLE=1k TRACERUN_OUTPUT=t LD_PRELOAD=$SHIM ./split 500");
	assert_split();
}

Test(sampling, without_perf_events_a_timer_serves_and_the_user_is_told)
{
	struct outcome run =
		must_run(SPLIT AWKWARD "./awkward tracerun -o t --sample 1000 ./split 1000");

	assert_contains(run.err, "no faster than the kernel's tick");
	assert_split();
}

Test(sampling, a_stripped_program_has_one_name_for_each_function)
{
	must_run(SPLIT "strip split && tracerun -o t --sample 1000 ./split 200");
	assert_stack("^split\\+0x[0-9a-f]+;split\\+0x[0-9a-f]+ \\d\\d+$");
}

Test(sampling, the_program_keeps_every_signal_and_its_sleeps)
{
	run_awkward("--sample 2000", "signals");
	assert_stack("^blocked_thread;burn \\d\\d+$");
	assert_stack("^main;(signals;)?burn \\d+$");
}

Test(sampling, it_never_takes_a_descriptor)
{
	run_awkward("--sample 2000 --callstacks --heap", "descriptors");
	assert_stack("^open_nothing;burn \\d+$");
}

Test(sampling, ticks_in_malloc_and_the_loader_do_not_deadlock, .timeout = 120)
{
	run_awkward("--sample 10000 --heap", "loader");
	assert_stack("load_and_allocate;.*dlopen.*;_dl_");
}

Test(sampling, a_forked_child_is_sampled_and_may_exec)
{
	assert_count(run_awkward("--sample 2000", "children")->processes->len, 3);
	assert_stack(";in_child;burn \\d\\d+$");
}

Test(sampling, stacks_pass_signal_handlers_and_realigned_frames)
{
	run_awkward("--sample 2000", "frames");
	assert_stack("^main;frames;.*;in_handler;burn \\d+$");
	assert_stack("^main;frames;realigned;burn \\d+$");
	assert_stack("^\\[outer frames missing\\];(recurse;)+burn \\d+$");
}

Test(sampling, stacks_pass_the_loaders_lazy_binding)
{
	must_run("gcc -O1 -Wl,-z,lazy $PROGRAMS/observe/awkward.c -o awkward && "
		 "LD_BIND_NOT=1 tracerun -o t --sample 2000 ./awkward binding");
	assert_stack("^main;(binding;)?_dl_runtime_resolve\\w*;_dl_fixup|^main;ld-linux");
}

Test(sampling, a_full_stack_does_not_overflow)
{
	run_awkward("--sample 2000", "full_stack");
	assert_stack("^fill_stack;burn \\d\\d+$");
}

Test(sampling, exceptions_are_still_caught)
{
	cr_assert_str_eq(must_run("g++ -O2 $PROGRAMS/observe/throwing.cpp -o throwing && "
				  "tracerun -o t --sample 10000 --callstacks ./throwing")
				 .out,
			 "ok\n");
	must_be_sound("t");
	assert_stack("^main[^;]*;__cxa_throw;_Unwind_RaiseException");
}

Test(sampling, samples_lie_beneath_annotations_and_parallel_regions)
{
	must_run("gcc -O1 -g -fopenmp -I$SOURCE $PROGRAMS/observe/regions.c -o regions && "
		 "tracerun -o t --sample 1000 --callstacks ./regions");
	must_be_sound("t");
	assert_stack("^main;solve;work \\d\\d+$");
	assert_stack("^main;.*omp parallel.*;main._omp_fn.0;work \\d\\d+$");
}

Test(sampling, an_instrumented_function_is_one_node_with_its_samples)
{
	must_run("gcc -O2 -g -finstrument-functions -finstrument-functions-exclude-function-list="
		 "cpu_ms,some $PROGRAMS/observe/split.c -o split && "
		 "tracerun -o t --sample 1000 ./split 200");
	assert_count(facts_calls(must_be_sound("t"), "middle"), 1);
	assert_stack("^main;middle;some \\d\\d+$");

	json_object *report = report_json("t");
	assert_value(report_find(report, "tree", "name", "some"), "parent",
		     report_number(report_find(report, "tree", "name", "middle"), "id"));
	assert_value(report_find(report, "tree", "name", "middle"), "calls", 1);
}

Test(sampling, the_report_says_what_the_late_rank_was_doing)
{
	/* On a busy machine, a rank that yields as it waits gets no CPU time, and so no samples. */
	must_run("mpicc.openmpi -O2 -g $PROGRAMS/mpi/late_work.c -o late && "
		 "tracerun -o t --sample 1000 --callstacks "
		 "mpirun.openmpi --mca mpi_yield_when_idle 0 -np 2 ./late");
	assert_count(facts_calls(must_be_sound("t"), "MPI_Barrier"), 6);
	assert_stack("^main;step;MPI_Barrier;");

	json_object *report = report_json("t"), *work = report_row(report, "late_work", 0);
	/* On a busy machine it also waited for a CPU. */
	for (size_t row = 1; *report_text(work, "region") == '('; row++)
		work = report_row(report, "late_work", row);
	assert_contains(report_text(work, "region"), "extra_work");
	assert_value(work, "rank", 1);
	assert_contains(
		report_text(report_find(report, "findings", "kind", "load_imbalance"), "text"),
		"extra_work");
}

Test(sampling, folded_stacks_have_long_calls_beneath_their_callers)
{
	must_run("mpicc.openmpi -O2 -g $PROGRAMS/mpi/late_work.c -o late && tracerun -o t "
		 "mpirun.openmpi -np 2 ./late");
	assert_stack("^main;step;MPI_Barrier \\d+$");
}

Test(sampling, a_sample_in_a_muted_wrapper_does_not_name_a_false_caller)
{
	must_run("mpicc.openmpi -g $PROGRAMS/mpi/busy_reduction.c -o app && "
		 "tracerun -o trace mpirun.openmpi -np 2 ./app");

	json_object *report = report_json("trace");
	json_object *call = report_find(report, "tree", "name", "MPI_Allreduce");
	assert_value(call, "calls", 40);
	assert_value(call, "parent",
		     report_number(report_find(report, "tree", "name", "main"), "id"));
	for (size_t i = 0; i < report_rows(report, "tree"); i++)
		cr_assert_str_neq(report_text(report_row(report, "tree", i), "name"), "take_locks");
}

Test(sampling, call_stacks_alone_give_the_path_to_each_call)
{
	struct facts *facts = run_awkward("--callstacks --sample off", "children");

	assert_count(facts_records(facts, "CallingContextSample"), 0);
	assert_count(facts_records(facts, "Enter"), 0);
	assert_stack("^main;(children;)?wait \\d+$");
}

Test(sampling, a_bad_rate_is_refused)
{
	struct outcome run = shell_run("tracerun --sample=fast true");

	assert_count(run.status, 125);
	assert_contains(run.err,
			"--sample cannot be \"fast\"; give a whole number from 0 to 20000");
}

Test(sampling, is_on_by_default_and_keeps_plain_calls)
{
	must_run("gcc -O2 -g -w $PROGRAMS/causes/threads.c -o app && tracerun -o t ./app barrier &&"
		 "tracerun -o off --sample off ./app barrier && tracerun -o bare --sample ./app "
		 "barrier");

	struct facts *facts = must_be_sound("t");
	cr_assert_gt(facts_tally(facts->samples, "culprit"), 10);
	assert_count(facts_records(facts, "CallingContextEnter"), 0);
	assert_count(facts_calls(facts, "pthread_barrier_wait"), 20);
	assert_stack("pthread_barrier_wait \\d{9}$");
	assert_stack(";culprit \\d{9}$");
	assert_count(facts_records(must_be_sound("off"), "CallingContext*"), 0);
	cr_assert_gt(facts_tally(must_be_sound("bare")->samples, "culprit"), 10);
}
