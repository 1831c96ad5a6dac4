#include "tests/support/mpi.h"
#undef assert_text
#include "tests/support/report.h"

MPI_TEST(mpi_opens, a_file_has_its_mpi_calls_and_its_own_but_not_those_beneath)
{
	mpi_trace("opens", 2);

	json_object *file = report_find(report_json("--table files --top 0 trace"), "files", "path",
					g_build_filename(g_get_current_dir(), "both", NULL));
	assert_value(file, "opens", 3);
	assert_value(file, "bytes_written", 210);
	assert_value(file, "flushes", 2);
}
