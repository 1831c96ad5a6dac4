/* The report classes the access of fio's jobs as they were asked for. */
#include "tests/support/report.h"

static json_object *run_fio(const char *options)
{
	need_command("fio");
	must_run("head -c 4M /dev/zero >fio.dat && "
		 "tracerun -f -o trace fio --name=job --filename=fio.dat --size=4M --bs=4k "
		 "--iodepth=8 %s",
		 options);
	return report_find(report_json("trace"), "files", "path",
			   g_build_filename(shell_scratch(), "fio.dat", NULL));
}

static void check_engine(const char *engine)
{
	static const char *const jobs[][2] = {
		{ "--rw=read", "sequential" },
		{ "--rw=readwrite", "sequential" },
		{ "--rw=write:12k", "strided" },
		{ "--rw=read --zonemode=strided --zonesize=8k --zonerange=64k --io_size=512k",
		  "strided" },
		{ "--rw=randread", "random" },
		{ "--rw=randrw --bsrange=4k-64k", "random" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++) {
		json_object *file =
			run_fio(g_strdup_printf("--ioengine=%s %s", engine, jobs[i][0]));

		cr_assert_str_eq(report_text(file, "access"), jobs[i][1], "%s is %s", jobs[i][0],
				 report_text(file, "access"));
	}
}

Test(io_access, through_seeks)
{
	check_engine("sync");
}

Test(io_access, through_offsets)
{
	check_engine("psync");
}

Test(io_access, through_libaio)
{
	check_engine("libaio");
}

Test(io_access, repeated_bytes_are_exact_in_any_order)
{
	json_object *file = run_fio("--rw=randread --loops=3");

	assert_value(file, "bytes_read_again", 8 << 20);
	assert_value(file, "alignment_bytes", 4096);
	assert_value(file, "unaligned_share", 0);
}

Test(io_access, jobs_that_share_a_file_are_named)
{
	json_object *file = run_fio(
		"--rw=write --bs=1000 --size=1000000 --numjobs=2 --offset_increment=500000");

	assert_value(file, "processes", 2);
	assert_value(file, "bytes_written_again", 500000);
	assert_value(file, "alignment_bytes", 8);
}
