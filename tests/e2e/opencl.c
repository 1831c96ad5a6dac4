/* OpenCL programs, on PoCL. */
#include "tests/support/facts.h"
#include "tests/support/report.h"
#include "tools/otf2/vocabulary.h"

#define RANKS "mpirun.openmpi --bind-to none -np 2 ./app"

/* The first run has PoCL compile the kernels. */
static void build(const char *compiler, const char *program, const char *first_run)
{
	need_command("clpeak");
	g_setenv("POCL_CACHE_DIR", g_build_filename(shell_scratch(), "cache", NULL), TRUE);
	must_run("%s -O2 -g $PROGRAMS/gpu/%s.c -lOpenCL -o app && %s", compiler, program,
		 first_run);
}

static json_object *report_of(const char *command)
{
	must_run("tracerun -f -o trace %s", command);
	must_be_sound("trace");
	return report_json("trace");
}

static bool has_finding(json_object *report, const char *kind)
{
	for (size_t i = 0; i < report_rows(report, "findings"); i++)
		if (g_str_equal(report_text(report_row(report, "findings", i), "kind"), kind))
			return true;
	return false;
}

Test(opencl, kernels_and_copies_agree_with_opencls_own_profiling)
{
	build("gcc", "commands", "./app timed");

	double seconds = g_ascii_strtod(must_run("tracerun -o trace ./app timed").out, NULL);
	struct facts *facts = must_be_sound("trace");
	assert_count(facts_calls(facts, "clEnqueueNDRangeKernel"), 5010);
	assert_count(facts_calls(facts, "reduce"), 5000);
	assert_count(facts_calls(facts, "pthread_*"), 0);
	cr_assert_str_eq(facts_process_property(facts, PROPERTY_NOTE), "");
	assert_contains(must_run("otf2-print -G trace/traces.otf2 | grep -a 'OpenCL.0:0'").out,
			"ACCELERATOR_STREAM, # Events: 15039, Group: \"OpenCL Context 0\"");

	json_object *report = report_json("trace"), *device = report_row(report, "devices", 0);
	assert_value(report_find(report, "kernels", "name", "stencil"), "calls", 10);
	assert_near(report_find(report, "kernels", "name", "stencil"), "seconds", seconds,
		    seconds / 1000);
	assert_value(device, "bytes_to_device", 3000);
	assert_value(device, "bytes_to_host", 1000);
	assert_value(device, "bytes_on_device", 200);

	/* Each has an arrow, so none began before its launch. */
	must_run("tracerun export --format json -o trace.json trace");
	cr_assert_str_eq(must_run("grep -o '\"bind_id\"\\|\"ph\":\"[sf]\"' trace.json | wc -l").out,
			 "10026\n");
}

Test(opencl, the_program_sees_its_queues_events_and_errors_as_it_does_untraced)
{
	build("gcc", "commands", "./app asks");
	cr_assert_str_eq(must_run("tracerun -o trace ./app asks").out, must_run("./app asks").out);
	assert_count(facts_calls(must_be_sound("trace"), "stencil"), 1);
	cr_assert_str_eq(facts_process_property(must_be_sound("trace"), PROPERTY_NOTE), "");
	must_run("tracerun -f --skip gpu -o trace ./app asks");
	assert_count(facts_calls(must_be_sound("trace"), "cl*"), 0);
}

Test(opencl, work_that_overlaps_on_one_queue_keeps_its_length)
{
	build("gcc", "commands", "true");

	json_object *report = report_of("env POCL_MAX_PTHREAD_COUNT=2 ./app unordered");
	assert_value(report_row(report, "kernels", 0), "calls", 2);
	cr_assert_geq(report_number(report_row(report, "kernels", 0), "seconds"), 0.2);
}

Test(opencl, a_stream_gets_none_of_the_kernels_events)
{
	build("gcc", "commands", "./app asks");
	if (shell_run("tracerun -o probe --kernel sched true").status)
		cr_skip_test("this user may not record kernel events");
	cr_assert_geq(
		report_number(report_row(report_of("--kernel sched ./app unordered"), "kernels", 0),
			      "seconds"),
		0.2);
}

Test(opencl, a_kill_loses_only_what_was_not_over_and_counts_it)
{
	build("gcc", "commands", "./app asks");
	assert_count(shell_run("tracerun -o trace ./app killed").status, 137);

	struct facts *facts = must_be_sound("trace");
	assert_count(facts_calls(facts, "stencil"), 3);
	assert_contains(facts_process_property(facts, PROPERTY_NOTE), "on 2 of its launches");
}

Test(opencl, what_mpi_init_asks_of_it_is_not_the_programs)
{
	need_command("clpeak");
	must_run("mpicc.mpich $PROGRAMS/mpi/ping.c -o app && "
		 "tracerun -o trace mpirun.mpich -np 2 ./app");

	struct facts *facts = must_be_sound("trace");
	assert_count(facts_calls(facts, "MPI_Init"), 2);
	assert_count(facts_calls(facts, "cl[A-Z]*") + facts_calls(facts, "clGet*"), 0);
	assert_count(report_rows(report_json("trace"), "devices"), 0);
}

Test(opencl_findings, a_slow_host_function_between_kernels_comes_first)
{
	const char *commands[] = { "./app host", "./app poll" };

	build("gcc", "planted", "./app tiny fixed");
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		json_object *report = report_of(commands[i]);
		json_object *finding = report_row(report, "findings", 0);

		assert_text(finding, "kind", "device_idle");
		assert_text(finding, "cause", "prepare_boundary");
		assert_near(finding, "saving_seconds", 0.9, 0.225);
		assert_text(report_row(report, "critical_path", 0), "kind", "work");
		report_find(report, "critical_path", "name", "stencil");
	}
}

Test(opencl_findings, a_slow_kernel_on_one_rank_comes_first)
{
	build("mpicc.openmpi -DWITH_MPI", "planted", "./app kernel fixed");

	json_object *finding = report_row(report_of(RANKS " kernel"), "findings", 0);
	assert_text(finding, "kind", "load_imbalance");
	assert_text(finding, "cause", "stencil");
	assert_value(finding, "cause_rank", 1);
	must_run("diff <(tracerun report --format json trace) "
		 "<(mpirun.openmpi -np 3 tracerun report --format json trace)");
}

Test(opencl_findings, host_work_that_every_rank_has_still_starves_the_devices)
{
	build("mpicc.openmpi -DWITH_MPI", "planted", "./app kernel fixed");
	assert_text(report_find(report_of(RANKS " host"), "findings", "kind", "device_idle"),
		    "cause", "prepare_boundary");
}

Test(opencl_findings, each_habit_is_found_and_its_cure_is_not)
{
	const char *habits[][2] = { { "tiny", "tiny_kernels" },
				    { "eager", "eager_sync" },
				    { "copies", "exposed_copies" } };

	build("gcc", "planted", "./app tiny fixed");
	for (size_t i = 0; i < G_N_ELEMENTS(habits); i++) {
		char *command = g_strconcat("./app ", habits[i][0], NULL);

		report_find(report_of(command), "findings", "kind", habits[i][1]);
		cr_assert(
			!has_finding(report_of(g_strconcat(command, " fixed", NULL)), habits[i][1]),
			"%s", habits[i][1]);
	}
}

Test(opencl_findings, ranks_that_share_the_conversion_give_the_same_archive)
{
	build("mpicc.openmpi -DWITH_MPI", "planted", "./app kernel fixed");
	must_run("tracerun --keep-raw -o trace " RANKS " kernel fixed && cp -a trace shared && "
		 "tracerun convert trace && mpirun.openmpi -np 2 tracerun convert shared");
	must_be_sound("shared");
	assert_same_events("trace", "shared");
	assert_count(report_rows(report_json("shared"), "devices"), 2);
}
