#include "tests/support/mpi.h"

MPI_TEST(openmp_hybrid, each_rank_has_its_team)
{
	must_run("$MPICC -g -fopenmp \"$MPI_PROGRAMS/hybrid.c\" -o app");
	assert_text(
		must_run("OMP_WAIT_POLICY=passive tracerun -q -o trace $MPIRUN -np 2 ./app").out,
		"4\n4\n");

	struct facts *facts = must_be_sound("trace");
	assert_count(facts->ranks, 2);
	assert_count(facts_records(facts, "ThreadTeamBegin"), 4);
	assert_contains(facts_timeline(facts, 0),
			" MPI_Allreduce !$omp implicit barrier @hybrid.c:");
}
