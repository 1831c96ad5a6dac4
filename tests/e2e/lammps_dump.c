/* A real program that writes through MPI-IO at every step. */
#include "tests/support/facts.h"
#include "tests/support/report.h"

#include <sys/stat.h>

Test(lammps, a_dump_through_mpi_io_has_its_exact_size)
{
	struct stat status;

	need_command("lmp");
	must_run("sed '/^run/i dump 1 all atom/mpiio 1 dump.mpiio' "
		 "/usr/share/lammps/examples/melt/in.melt >in && "
		 "OMP_NUM_THREADS=1 tracerun -o trace mpirun.openmpi -np 2 lmp -log none -in in");
	cr_assert(!stat("dump.mpiio", &status) && status.st_size > 30000000);
	assert_count(facts_io_by(must_be_sound("trace"), "MPI-IO", "dump.mpiio").written,
		     status.st_size);

	g_autofree char *path = g_build_filename(shell_scratch(), "dump.mpiio", NULL);

	assert_value(report_find(report_json("trace"), "files", "path", path), "bytes_written",
		     status.st_size);
}
