/* The bundle, whose modules were built on Debian's MPIs, on those of conda-forge in $CONDA. */
#include "tests/support/hosts.h"

struct mpi {
	const char *folder;
	const char *c_flags, *fortran_libraries; /* The latter is NULL if it has no Fortran. */
	const char *python; /* The folder of one with a fitting mpi4py, or NULL. */
};

static const struct mpi openmpi = { "openmpi", "-lmpi", "-lmpi_mpifh", "openmpi" };
static const struct mpi mpich = { "mpich", "-lmpi", "-lmpifort", "mpich" };
static const struct mpi mvapich = { "mvapich", "-lmpi", "-lmpifort", "mpich" };
static const struct mpi standard = { "mpich", "-DMPI_ABI -lmpi_abi" };
/* Its run-time package has no headers, but it has MPICH's ABI. */
static const struct mpi intel = { "intel", "-lmpi", "-lmpifort", "mpich" };

/* In commands, $LINK then builds against it, and $MPIRUN is its starter. */
static void choose(const struct mpi *mpi)
{
	char *root = g_build_filename(g_getenv("CONDA"), mpi->folder, NULL);

	shell_scratch();
	g_setenv("MPI_ROOT", root, TRUE);
	g_setenv("LINK",
		 g_strdup_printf("-I%s/include -I%s/mpich/include -L%s/lib -Wl,-rpath,%s/lib", root,
				 g_getenv("CONDA"), root, root),
		 TRUE);
	g_setenv("MPIRUN", g_strconcat(root, "/bin/mpiexec", NULL), TRUE);
	g_setenv("PATH", g_strconcat(g_getenv("PATH"), ":", root, "/bin", NULL), TRUE);
	g_setenv("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe", TRUE);
	if (mpi == &intel) {
		g_setenv("I_MPI_ROOT", root, TRUE);
		g_setenv("FI_PROVIDER_PATH", g_strconcat(root, "/lib", NULL), TRUE);
		g_setenv("FI_PROVIDER", "tcp", TRUE);
	}
}

static void build_c(const struct mpi *mpi, const char *program)
{
	choose(mpi);
	must_run("cc -g \"$PROGRAMS/mpi/%s.c\" $LINK %s -o app", program, mpi->c_flags);
}

static struct facts *trace(const char *command)
{
	must_run("tracerun -f -o trace $MPIRUN -np 2 %s", command);
	return must_be_sound("trace");
}

static void check_c(const struct mpi *mpi)
{
	build_c(mpi, "exchange");

	struct facts *facts = trace("./app");
	assert_count(facts_messages(facts, 0, 1).count, 100);
	assert_count(facts_messages(facts, 1, 0).count, 100);
}

static void check_newer_calls(const struct mpi *mpi)
{
	build_c(mpi, "newer_calls");

	struct facts *facts = trace("./app");
	assert_count(facts_messages(facts, FACTS_ANY, FACTS_ANY).count, 4);
	assert_count(facts_messages(facts, FACTS_ANY, FACTS_ANY).bytes, 40);
	assert_count(facts_records(facts, "NonBlockingCollectiveComplete"), 2);
	assert_count(facts_calls(facts, "MPI_Comm_create_from_group"), 2);
}

static void check_fortran(const struct mpi *mpi)
{
	choose(mpi);
	must_run("gfortran -g -w -fallow-argument-mismatch -DBINDING=77 "
		 "\"$PROGRAMS/mpi/bindings.F90\" "
		 "$LINK %s -lmpi -o app",
		 mpi->fortran_libraries);

	struct facts *facts = trace("./app");
	assert_count(facts_messages(facts, 0, 1).count, 1);
	assert_count(facts_messages(facts, 0, 1).bytes, 16);
	assert_count(facts_calls(facts, "MPI_Send"), 1);
}

static void check_python(const struct mpi *mpi)
{
	choose(mpi);

	struct facts *facts =
		trace(g_strdup_printf("env MPI4PY_LIBMPI=\"$MPI_ROOT/lib/libmpi.so\" "
				      "\"$CONDA/%s/bin/python\" \"$PROGRAMS/mpi/objects.py\"",
				      mpi->python));
	assert_count(facts_messages(facts, 0, 1).count, 5);
	assert_count(facts_messages(facts, 1, 0).count, 1);
}

#define CHECK(mpi, what)            \
	Test(on_##mpi, what)        \
	{                           \
		check_##what(&mpi); \
	}
#define CHECK_LANGUAGES(mpi) CHECK(mpi, c) CHECK(mpi, fortran) CHECK(mpi, python)

CHECK_LANGUAGES(openmpi)
CHECK_LANGUAGES(mpich)
CHECK_LANGUAGES(mvapich)
CHECK_LANGUAGES(intel)
CHECK(standard, c)
CHECK(openmpi, newer_calls)
CHECK(mpich, newer_calls)
CHECK(standard, newer_calls)

Test(on_standard, every_kind_of_record)
{
	static const char *const programs[] = { "collectives", "communicators", "requests",
						"windows", "files" };

	for (size_t i = 0; i < G_N_ELEMENTS(programs); i++) {
		const char *records[2];

		for (int turn = 0; turn < 2; turn++) {
			build_c(turn ? &standard : &mpich, programs[i]);
			must_run("tracerun -f -o trace $MPIRUN -np %d ./app", i < 2 ? 3 : 2);
			records[turn] = mpi_records(1);
		}
		cr_assert_str_not_empty(records[0]);
		assert_text(records[1], records[0]);
	}
}

Test(on_intel, ranks_on_two_hosts_that_each_start_tracerun_are_one_job)
{
	build_c(&intel, "exchange");
	on_hosts("is_up='until ip link show wire | grep -q state.UP; do sleep 0.1; done'\n"
		 "eval \"$is_up\"; hosts/ssh two \"$is_up\"\n"
		 "$MPIRUN -bootstrap ssh -bootstrap-exec $PWD/hosts/ssh -hosts "
		 "one,two -ppn 1 -np 2 "
		 "$BUILD/bin/tracerun -o trace ./app");
	assert_count(facts_messages(must_be_sound("trace"), 0, 1).count, 100);
}

Test(on_mpich, two_jobs_of_gforker_stay_apart)
{
	build_c(&mpich, "exchange");
	must_run("job() { \"$MPI_ROOT/bin/mpiexec.gforker\" -np 2 tracerun -o trace bash -c "
		 "'touch started.$$; until (($(ls started.* | wc -l) == 4)); do sleep 0.1; done; "
		 "exec ./app'; };"
		 "job & job; wait $!");
	assert_count(facts_messages(must_be_sound("trace"), 0, 1).count, 100);
	assert_count(
		facts_messages(must_be_sound(g_strchomp(must_run("echo trace-*").out)), 0, 1).count,
		100);
}
