/* `tracerun scaling`, and `tracerun diff` between sizes. */
#include "tests/support/report.h"
#include "tests/support/script.h"

/* Ten steps. Rank 0 alone assembles for `serial` ms, all relax for `shared` ms, and the exchange
 * that follows takes `transfer` ms. */
static void build(const char *folder, int ranks, double serial, double shared, double transfer)
{
	g_autoptr(GString) script = g_string_new(NULL);
	double relaxed = serial + shared, step = relaxed + transfer;

	for (int rank = 0; rank < ranks; rank++) {
		g_string_append_printf(
			script,
			"rank; property TRACERUN::COMMAND text ./app\n0 enter main\nrepeat 10 %g\n",
			step);
		if (!rank && serial > 0)
			g_string_append_printf(script, "0 call assemble %g\n", serial);
		g_string_append_printf(
			script, "%g enter MPI_Barrier 'main at app.c:5'; %g barrier; %g leave\n",
			rank ? 0 : serial, serial, serial);
		g_string_append_printf(script,
				       "%g call relax %g\n%g enter MPI_Allreduce 'main at "
				       "app.c:7'; %g allreduce; %g leave\n",
				       serial, relaxed, relaxed, step, step);
		g_string_append_printf(script, "done\n%g leave\n", 10 * step);
	}
	script_build(folder, "%s", script->str);
}

static json_object *scaling(const char *arguments)
{
	return report_json_from(g_strconcat("tracerun scaling --format json ", arguments, NULL));
}

Test(scaling, the_efficiency_is_split_and_each_cost_is_exact)
{
	build("one", 1, 20, 80, 0);
	build("two", 2, 20, 40, 1);
	build("four", 4, 20, 25, 5);

	json_object *study = scaling("four one two"), *run = report_row(study, "runs", 2);
	assert_count(report_rows(study, "runs"), 3);
	assert_value(run, "ranks", 4);
	assert_value(run, "threads", 4);
	assert_value(run, "seconds", 0.5);
	assert_value(run, "speedup", 2);
	assert_value(run, "efficiency", 0.5);
	assert_near(run, "load_balance", 30.0 / 45, 1e-6);
	assert_near(run, "serialisation", 1, 1e-6);
	assert_near(run, "transfer", 0.9, 1e-6);
	assert_near(run, "computation", 100.0 / 120, 1e-6);

	json_object *first = report_row(study, "findings", 0);
	assert_text(first, "kind", "serial_work");
	assert_text(first, "cause", "assemble");
	assert_near(first, "saving_seconds", 0.15, 1e-6);
	assert_near(report_find(study, "findings", "kind", "growing_work"), "saving_seconds", 0.05,
		    1e-6);
	assert_near(report_find(study, "findings", "kind", "communication"), "saving_seconds", 0.05,
		    1e-6);
	assert_contains(
		report_text(report_find(study, "findings", "kind", "wait_at_barrier"), "text"),
		"150 ms on 4 ranks");
	assert_contains(must_run("tracerun scaling --format csv one four").out,
			"trace,ranks,threads,seconds");
}

Test(scaling, work_that_grows_with_the_ranks_scales_weakly)
{
	build("one", 1, 0, 80, 0);
	build("four", 4, 0, 80, 0);

	json_object *study = scaling("--weak one four");
	assert_value(report_row(study, "runs", 1), "efficiency", 1);
	assert_value(report_row(study, "runs", 1), "speedup", 4);
	assert_count(report_rows(study, "findings"), 0);
	assert_text(report_row(scaling("one four"), "findings", 0), "kind", "growing_work");
}

Test(scaling, one_size_or_two_programs_are_refused)
{
	build("one", 1, 20, 80, 0);
	build("again", 1, 20, 70, 0);
	script_build("named", "rank; property TRACERUN::COMMAND text ./other; 0 call relax 5; "
			      "rank; 0 call relax 5");
	script_build("alike", "rank; property TRACERUN::COMMAND text ./app; 0 call sort 500; rank; "
			      "0 call sort 500");

	const char *cases[][2] = { { "one", "only a single size" },
				   { "one again", "only a single size, 1 rank" },
				   { "one named", "different programs, app and other" },
				   { "one alike", "no functions in common" },
				   { "one absent", "absent" } };
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct outcome outcome = shell_run("tracerun scaling %s", cases[i][0]);

		cr_assert_eq(outcome.status, 1, "%s: %s", cases[i][0], outcome.out);
		assert_contains(outcome.err, cases[i][1]);
	}
}

Test(scaling, diff_compares_what_bears_on_the_elapsed_time)
{
	build("one", 1, 20, 80, 0);
	build("four", 4, 20, 20, 0);

	json_object *diff = report_json_from("tracerun diff --format json one four");
	json_object *relax = report_find(diff, "regions", "name", "relax");
	assert_value(relax, "change", -0.75);
	assert_value(relax, "after_total_seconds", 0.8);
	assert_text(report_find(diff, "regions", "name", "assemble"), "verdict", "same");
	assert_text(report_find(diff, "activities", "name", "own code"), "verdict", "faster");
	assert_near(report_find(diff, "efficiency", "name", "parallel"), "change", -0.375, 1e-6);
}

#define SCALED "mpicc.openmpi -O1 -g $PROGRAMS/causes/scaled.c -o app -pthread && "

/* Other load on the machine changes the times, but not who does the work. */
static void check_serial_part(const char *command)
{
	if (g_get_num_processors() < 2)
		cr_skip_test("it needs two cores");
	must_run(SCALED "for n in 1 2; do tracerun -o t$n %s; done", command);

	json_object *study = scaling("t1 t2"),
		    *part = report_find(study, "regions", "name", "assemble");
	assert_value(report_row(study, "runs", 0), "threads", 1);
	assert_value(report_row(study, "runs", 1), "threads", 2);
	cr_assert_gt(report_number(part, "cost_seconds"), 0);
	assert_contains(report_text(part, "site"), "scaled.c");
}

Test(scaling_of_programs, a_serial_part_between_threads_has_a_cost)
{
	check_serial_part("env THREADS=$n ./app");
}

Test(scaling_of_programs, a_serial_part_of_one_rank_has_a_cost)
{
	check_serial_part("mpirun.openmpi -np $n ./app serial");
}

Test(scaling_of_programs, more_ranks_than_cores_are_flagged_and_not_blamed)
{
	must_run(SCALED "core=$(taskset -cp $$ | grep -oE '[0-9]+$') && for n in 1 2; do "
			"tracerun -o t$n taskset -c $core mpirun.openmpi -np $n ./app none; done");

	json_object *study = scaling("t1 t2");
	assert_text(report_row(study, "runs", 1), "crowding", "2 ranks shared 1 core");
	assert_count(report_rows(study, "findings"), 1);
	assert_text(report_row(study, "findings", 0), "kind", "too_few_cores");
}
