/* What MPI and other libraries do before a rank's own work, in real jobs. */
#include "tests/support/mpi.h"

#undef assert_text
#include "tests/support/report.h"

MPI_TEST(mpi_startup, constructors_and_mpi_init_are_not_the_programs_code)
{
	must_run("gcc -shared -fPIC -DLIBRARY -o libslow.so $MPI_PROGRAMS/slow_start.c && "
		 "$MPICC -g -o app $MPI_PROGRAMS/slow_start.c -L. -lslow -Wl,-rpath,$PWD && "
		 "tracerun -o trace sh -c \"$MPIRUN -np 2 ./app; $MPIRUN -np 1 ./app; true\"");
	must_be_sound("trace");

	json_object *report = report_json("trace");
	json_object *loading = report_find(report, "regions", "name", "(library constructors)");
	cr_assert_geq(report_number(loading, "exclusive_seconds"), 3 * 0.3);
	assert_value(report_find(report, "regions", "name", "usleep"), "calls", 3);
	assert_value(report_row(report, "launches", 0), "ranks", 2);
	assert_value(report_row(report, "launches", 1), "first_rank", 2);
	for (size_t i = 0; i < report_rows(report, "threads"); i++) {
		json_object *thread = report_row(report, "threads", i);
		bool is_rank = g_str_has_prefix(report_text(thread, "label"), "rank") &&
			       report_number(thread, "thread") == 0;

		cr_assert_eq(!*report_text(thread, "helper"), is_rank, "%s",
			     json_object_to_json_string(thread));
	}
	for (size_t i = 0; i < report_rows(report, "tree"); i++) {
		json_object *node = report_row(report, "tree", i);

		if (g_str_equal(report_text(node, "name"), "MPI_Init"))
			assert_value(node, "exclusive_seconds",
				     report_number(node, "inclusive_seconds"));
	}
}
