/* Each fault of tests/programs/io/planted.c is a finding, and its twin is none. */
#include "tests/support/report.h"

static json_object *trace(const char *scene, const char *variant)
{
	must_run("[ -e app ] || mpicc.openmpi -O2 -g $PROGRAMS/io/planted.c -o app; rm -rf out && "
		 "tracerun -f -o trace mpirun.openmpi -np 2 ./app %s %s",
		 scene, variant);
	return report_json("trace");
}

static void assert_none(json_object *report, const char *kind)
{
	for (size_t i = 0; i < report_rows(report, "findings"); i++)
		cr_assert_str_neq(report_text(report_row(report, "findings", i), "kind"), kind);
}

/* Returns the report of the fault. */
static json_object *check(const char *scene, const char *kind, const char *words)
{
	assert_none(trace(scene, "twin"), kind);

	json_object *report = trace(scene, "fault"),
		    *finding = report_find(report, "findings", "kind", kind);
	assert_contains(report_text(finding, "site"), "planted.c:");
	assert_contains(report_text(finding, "text"), words);
	cr_assert_gt(report_number(finding, "saving_seconds"), 0);
	return report;
}

static json_object *file_in(json_object *report, const char *name)
{
	return report_find(report, "files", "path", g_build_filename(shell_scratch(), name, NULL));
}

Test(io_findings, small_independent_mpi_io)
{
	json_object *file =
		file_in(check("small", "independent_io", "40,000 independent writes of 64 bytes"),
			"out/shared");

	assert_text(file, "access", "sequential");
	assert_text(file, "ranks", "0-1");
	assert_value(file, "alignment_bytes", 64);
	assert_value(file, "bytes_written_again", 0);
	assert_value(file, "bytes_skew", 0);
}

Test(io_findings, strided_independent_mpi_io)
{
	assert_text(file_in(check("strided", "independent_io", "independent, strided writes"),
			    "out/shared"),
		    "access", "strided");

	json_object *viewed = file_in(trace("strided", "twin"), "out/shared");
	assert_text(viewed, "access", "strided");
	assert_value(viewed, "bytes_written", 2 * 20000 * 64);
	assert_value(viewed, "bytes_written_again", 0);
}

Test(io_findings, one_rank_that_writes_for_all)
{
	assert_value(
		report_find(check("funnel", "serial_io", "wrote 100% of the job's 64.0\u00a0MiB"),
			    "findings", "kind", "serial_io"),
		"cause_rank", 0);
}

Test(io_findings, a_file_for_each_rank_and_step)
{
	check("per_step", "file_per_step", "made 4,000 files, 2,000 on each of 2 ranks");
}

Test(io_findings, reopening_in_a_loop)
{
	assert_none(check("reopen", "file_opens", "20,000 times"), "metadata_storm");
}

Test(io_findings, fsync_in_a_loop)
{
	check("flush", "file_flushes", "600 times");
}

Test(io_findings, reading_the_same_data_again)
{
	json_object *report = check("reread", "repeated_reads", "read 304.0\u00a0MiB"),
		    *file = file_in(report, "out/1.0");
	double bytes = 0;

	assert_value(file, "bytes_read_again", 19 * (8 << 20));
	assert_text(file, "access", "sequential");
	assert_text(file, "ranks", "1");
	for (size_t i = 0; i < report_rows(report, "io_bandwidth"); i++)
		bytes += report_number(report_row(report, "io_bandwidth", i), "bytes_read");
	assert_count(bytes, 2 * 20 * (8 << 20));
}

Test(io_findings, a_storm_of_stat_names_its_folder)
{
	char *folder = g_build_filename(shell_scratch(), "out", NULL);
	json_object *row =
		report_find(check("storm", "metadata_storm", folder), "folders", "path", folder);

	assert_value(row, "calls", 20000);
	assert_value(row, "failures", 20000);
}

Test(io_findings, pythons_imports_name_the_folder_that_they_search)
{
	must_run("mkdir -p site/{1..100} && for i in {1..100}; do touch site/100/m$i.py; done && "
		 "PYTHONPATH=$(echo $PWD/site/{1..100} | tr ' ' :) tracerun -o trace "
		 "/usr/bin/python3 -B -c "
		 "'for i in range(1, 101): __import__(f\"m{i}\")'");

	json_object *finding =
		report_find(report_json("trace"), "findings", "kind", "metadata_storm");
	assert_contains(report_text(finding, "text"), "/site");
	assert_contains(report_text(finding, "advice"), "Python's imports");
}

Test(io_findings, ranks_that_share_a_report_give_the_same)
{
	const char *scenes[] = { "strided", "per_step", "reread", "storm" };

	for (size_t i = 0; i < G_N_ELEMENTS(scenes); i++) {
		trace(scenes[i], "fault");
		must_run("diff <(tracerun report --format json trace) "
			 "<(mpirun.openmpi -np 3 tracerun report --format json trace)");
	}
}
