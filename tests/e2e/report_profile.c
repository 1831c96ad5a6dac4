/* The profile, I/O, what the trace lacks, filters and diff, on archives with exact times. */
#include "tests/support/report.h"
#include "tests/support/script.h"

static void assert_region(json_object *report, const char *name, double calls, double inclusive,
			  double exclusive)
{
	json_object *region = report_find(report, "regions", "name", name);

	assert_value(region, "calls", calls);
	assert_value(region, "inclusive_seconds", inclusive);
	assert_value(region, "exclusive_seconds", exclusive);
}

Test(report_profile, recursion_counts_once_and_counted_calls_are_added)
{
	script_build("t", "process; counted leaf 1000; 0 enter main; 10 enter walk; 20 enter walk; "
			  "25 call leaf 30; 40 leave; 50 leave;"
			  "60 call leaf 61; 100 leave");

	json_object *report = report_json("t");
	assert_region(report, "main", 1, 0.100, 0.059);
	assert_region(report, "walk", 2, 0.040, 0.035);
	assert_region(report, "leaf", 1002, 0.006, 0.006);
	assert_contains(report_text(report_row(report, "notes", 0), "text"), "only counted: 1,000");
	assert_contains(must_run("tracerun report --tree t").out, "5.00 ms        leaf\n");
	assert_count(report_rows(report, "tree"), 5);
	assert_count(report_rows(report_json("--top 2 t"), "tree"), 2);
}

Test(report_profile, very_deep_recursion_works_in_every_format)
{
	script_build("t", "process; repeat 100000 0.001; 0 enter walk; done");

	assert_region(report_json("--table regions t"), "walk", 100000, 0.099999, 0.099999);
	must_run("tracerun report --tree t >out.txt && tracerun report -o out.html t");
}

Test(report_profile, samples_share_the_time_between_wrapped_calls)
{
	script_build("t", "process; 0 sample main; 1 sample main/force; 2 sample main/force;"
			  "2.5 stackenter main/halo/MPI_Send; 4 sample main/halo/MPI_Send/copy; "
			  "7.5 stackleave main/halo/MPI_Send;"
			  "8 sample main/halo; 9 sample main/force");

	json_object *report = report_json("t");
	assert_region(report, "force", 0, 0.003, 0.003);
	assert_region(report, "halo", 0, 0.006, 0.001);
	assert_region(report, "MPI_Send", 1, 0.005, 0.005);
	assert_region(report, "main", 0, 0.009, 0);
	assert_text(report_find(report, "critical_path", "name", "MPI_Send"), "site",
		    "halo at app.c:10");
}

Test(report_profile, tiny_writes_are_found_at_their_place)
{
	script_build("t", "process; repeat 500 1; 0 enter write 'dump at io.c:9'; 0 write "
			  "/data/log 10 0.5; 0.5 leave; done;"
			  "500 enter read; 500 read /data/in 1000000 600; 600 leave");

	json_object *report = report_json("t"),
		    *log = report_find(report, "files", "path", "/data/log");
	assert_text(report_row(report, "findings", 0), "kind", "tiny_writes");
	assert_text(report_row(report, "findings", 0), "site", "dump at io.c:9");
	assert_value(report_row(report, "findings", 0), "seconds", 0.250);
	assert_value(log, "bytes_written", 5000);
	assert_text(log, "pattern", "many tiny writes");
	assert_value(report_find(report, "files", "path", "/data/in"), "bytes_per_second", 1e7);
	assert_value(report_row(report, "io_sizes", 0), "writes", 500);
}

Test(report_profile, bytes_that_pass_through_two_layers_count_once)
{
	script_build("t", "rank; 0 enter MPI_File_write; 0 write /data/out 4096 0 MPI-IO; 1 enter "
			  "write; 1 write /data/out 4096 2; 2 leave; 3 leave");

	json_object *report = report_json("t");
	assert_count(report_rows(report, "files"), 1);
	assert_value(report_row(report, "files", 0), "bytes_written", 4096);
	assert_value(report_row(report, "summary", 0), "mpi_share", 1);
}

Test(report_profile, a_hung_job_shows_where_it_stuck_and_what_is_missing)
{
	script_build("t", "rank; note 'was killed by signal 9'; lost 7; 0 enter main; 1 enter "
			  "MPI_Send; 1 send 1 5 8; 2 leave;"
			  "10 enter MPI_Recv 'solve at app.c:42'; 100 cutoff; 100 cutoff;"
			  "rank; note 'was killed by signal 9'; 0 off; 5 on");

	const char *text = must_run("tracerun report t").out;
	assert_contains(text, "1. Call that never returned: 90.0 ms");
	assert_contains(text, "rank 0 was still in MPI_Recv from solve at app.c:42");
	assert_contains(text, "rank 0 and 1 more: was killed by signal 9");
	assert_contains(text, "could not be recorded: 7");
	assert_contains(text, "recording ended: 2. Their ends are inferred");
	assert_contains(text, "Pauses in the recording: 1");
	assert_contains(text, "receive is not in the trace: 1");
}

Test(report_profile, a_deadlock_comes_first_though_the_trace_stops_where_it_began)
{
	script_build("t", "rank; 0 enter MPI_Barrier; 50 barrier; 50 leave; 51 enter MPI_Recv "
			  "swap; 51 cutoff;"
			  "rank; 50 enter MPI_Barrier; 50 barrier; 50 leave; 51 enter MPI_Recv "
			  "swap; 51 cutoff");
	assert_text(report_row(report_json("t"), "findings", 0), "text",
		    "When the trace ended, ranks 0-1 were still in MPI_Recv from swap.");
}

Test(report_profile, the_suggested_filter_has_only_short_frequent_leaves)
{
	script_build("t", "process; repeat 2000 1; 0 call 'operator*(a, b)' 0.0001; 0.1 call tiny "
			  "0.1001; 0.2 call get 0.2001;"
			  "0.3 call target 0.5; 0.6 enter logs; 0.6 call write 0.6001; 0.6002 "
			  "leave; done; 2000 call rare 2000");

	const char *filter = must_run("tracerun report --suggest-filter t").out;
	assert_contains(filter, "\n  EXCLUDE operator\\*(a,\\ b)\n");
	assert_contains(filter, "\n  EXCLUDE tiny\n");
	assert_contains(filter, "\n  EXCLUDE get\n");
	assert_contains(filter, "(50%)");
	/* GCC would take "get" to mean "target" too. */
	assert_contains(filter, "-finstrument-functions-exclude-function-list=tiny\n");
	assert_lacks(filter, "target");
	assert_lacks(filter, "logs");
	assert_lacks(filter, "rare");
}

static void build_two_runs(void)
{
	script_build("old", "process; 0 call solve 60; 60 call output 90; 90 call gone 100");
	script_build("new", "process; 0 call solve 100; 100 call output 110");
}

Test(report_profile, diff_puts_the_largest_change_first)
{
	build_two_runs();

	json_object *diff = report_json_from("tracerun diff --format json old new");
	assert_value(report_row(diff, "summary", 0), "change", 0.1);
	assert_text(report_row(diff, "regions", 0), "name", "solve");
	assert_value(report_row(diff, "regions", 0), "change_seconds", 0.040);
	assert_text(report_row(diff, "regions", 1), "verdict", "faster");
	assert_value(report_find(diff, "regions", "name", "gone"), "after_calls", 0);
	assert_contains(must_run("tracerun diff old new").out, "+40.0 ms");
}

Test(report_profile, diff_fails_only_above_the_limit)
{
	build_two_runs();

	struct outcome slower = shell_run("tracerun diff --fail-above 9.9 old new");
	assert_count(slower.status, 1);
	assert_contains(slower.err, "new took 10.0% longer than old");
	must_run("tracerun diff --fail-above 10%% old new");
	must_run("tracerun diff --fail-above 0 new old");
	assert_count(shell_run("tracerun diff --fail-above much old new").status, 2);
	assert_count(shell_run("tracerun diff old missing").status, 1);
}
