/* HDF5 and liburing. */
#include "tests/support/facts.h"
#include "tests/support/report.h"
#include "tools/otf2/vocabulary.h"

enum {
	FIELD_BYTES = 4000 * 16 * 8 /* Of each rank. */
};

static json_object *file_in(json_object *report, const char *name)
{
	return report_find(report, "files", "path", g_build_filename(shell_scratch(), name, NULL));
}

static void assert_dataset(json_object *report, const char *name, double written, double read)
{
	json_object *dataset = report_find(report, "datasets", "dataset", name);

	assert_text(dataset, "path", g_build_filename(shell_scratch(), "data.h5", NULL));
	assert_value(dataset, "bytes_written", written);
	assert_value(dataset, "bytes_read", read);
}

static json_object *check_datasets(const char *command, int ranks)
{
	must_run("tracerun -f -o trace %s", command);
	assert_count(facts_io_by(must_be_sound("trace"), "HDF5", "data.h5").written,
		     ranks * FIELD_BYTES * 3 / 2);

	json_object *report = report_json("trace");
	assert_dataset(report, "/fields/heat", ranks * FIELD_BYTES, ranks * ranks * FIELD_BYTES);
	assert_dataset(report, "/mass", ranks * FIELD_BYTES / 2.0, 0);
	assert_value(report_find(report, "datasets", "dataset", "/mass"), "failures", ranks);
	return report;
}

/* $HDF5_PREFIXES names other installations than Debian's. */
Test(hdf5, a_serial_program_has_its_bytes_by_dataset)
{
	for (char **prefix = g_strsplit(g_getenv("HDF5_PREFIXES") ?: "/usr", " ", -1); *prefix;
	     prefix++) {
		must_run("p=%s; gcc -g $PROGRAMS/io/datasets.c -o app -I$p/include "
			 "-I$p/include/hdf5/serial -L$p/lib "
			 "-L$p/lib/$(gcc -print-multiarch)/hdf5/serial -Wl,-rpath,$p/lib -lhdf5",
			 *prefix);
		assert_near(file_in(check_datasets("./app collective", 1), "data.h5"),
			    "bytes_written", FIELD_BYTES * 1.5, 8192);
	}
}

Test(hdf5_in_debian, a_parallel_program_has_its_bytes_once_and_its_own_site)
{
	must_run("mpicc.openmpi -g $PROGRAMS/io/datasets.c -o app $(pkg-config --cflags --libs "
		 "hdf5-openmpi)");

	json_object *report = check_datasets("mpirun.openmpi -np 2 ./app collective", 2);
	assert_near(file_in(report, "data.h5"), "bytes_written", 2 * FIELD_BYTES * 1.5, 8192);
	assert_lacks(json_object_to_json_string(report), "independent_io");

	json_object *finding = report_find(check_datasets("mpirun.openmpi -np 2 ./app rows", 2),
					   "findings", "kind", "independent_io");
	assert_text(finding, "cause", "write_field");
	assert_contains(report_text(finding, "advice"), "H5Pset_dxpl_mpio");
}

Test(hdf5_in_debian, h5py_has_its_bytes_by_dataset)
{
	cr_assert_str_eq(
		must_run("tracerun -o trace /usr/bin/python3 $PROGRAMS/io/datasets.py").out,
		"True\n");
	assert_count(facts_tally(must_be_sound("trace")->call_sites,
				 "H5Dread from load at datasets.py:17"),
		     1);

	json_object *report = report_json("trace");
	assert_dataset(report, "/grid/heat", 400000, 8000);
	assert_dataset(report, "/packed", 60000, 0);
	assert_dataset(report, "/raw", 32, 32);
}

static void assert_writes(json_object *report, const char *name, double count, double size)
{
	assert_value(file_in(report, name), "writes", count);
	assert_value(file_in(report, name), "bytes_written", count * size);
}

Test(liburing, samples_cut_no_wait_short)
{
	for (int is_static = 0; is_static < 2; is_static++) {
		must_run("gcc -O2 -D_GNU_SOURCE $PROGRAMS/io/uring_waits.c -o app -l%s",
			 is_static ? ":liburing.a" : "uring");

		struct outcome apart = shell_run("tracerun -f -o trace ./app");
		if (apart.status == 77)
			cr_skip_test("this kernel or its sandbox refuses io_uring");
		cr_assert_str_eq(apart.out, "0\n");
		cr_assert_str_eq(must_run("tracerun -f -o trace ./app together").out, "0\n");
	}
}

Test(liburing, each_operation_has_its_file_and_bytes)
{
	must_run("gcc -O2 -g -D_GNU_SOURCE $PROGRAMS/io/uring.c -o app -luring -pthread");
	if (shell_run("./app").status == 77)
		cr_skip_test("this kernel or its sandbox refuses io_uring");
	must_run("rm *.dat && tracerun -o trace ./app");
	cr_assert_str_empty(facts_process_property(must_be_sound("trace"), PROPERTY_NOTE));

	json_object *report = report_json("trace"), *plain = file_in(report, "plain.dat");
	assert_writes(report, "plain.dat", 12000, 1024);
	assert_value(plain, "bytes_read", 100);
	assert_value(plain, "failures", 1);
	assert_text(plain, "access", "sequential");
	assert_writes(report, "other.dat", 2000, 10);
	assert_value(file_in(report, "other.dat"), "flushes", 1);
	assert_writes(report, "registered.dat", 1, 300);
	assert_writes(report, "direct.dat", 1, 301);
	assert_writes(report, "handed.dat", 8, 50);
	assert_writes(report, "last.dat", 1, 70);
}
