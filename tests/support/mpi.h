/* Builds and traces the programs of tests/programs/mpi under each MPI. */
#pragma once

#include "tests/support/expect.h"
#include "tests/support/facts.h"

/* Defines the test `name` in SUITE_openmpi and SUITE_mpich. In its commands, $MPICC, $MPIFC,
 * $MPICXX and $MPIRUN are that MPI's, and $MPI_PROGRAMS is the folder. */
#define MPI_TEST(suite, name)          \
	static void name(void);        \
	Test(suite##_openmpi, name)    \
	{                              \
		mpi_choose("openmpi"); \
		name();                \
	}                              \
	Test(suite##_mpich, name)      \
	{                              \
		mpi_choose("mpich");   \
		name();                \
	}                              \
	static void name(void)

/* Skips the test if that MPI is not installed. */
void mpi_choose(const char *mpi);

/* Builds a C program as ./app. */
void mpi_build(const char *program);

/* Builds it, and traces it into "trace", which must be sound. */
struct facts *mpi_trace(const char *program, unsigned ranks);

/* A rank's MPI records in "trace", as otf2-print gives them but without labels: a line for each
 * call that has any, such as "Send: MPI_SEND 1 MPI_COMM_WORLD 0 4". Start and end are left out. */
const char *mpi_records(unsigned rank);

#define assert_text(got, want) cr_assert_str_eq(got, want, "got:\n%s\nnot:\n%s", got, want)
