/* A program finds the functions of optional libraries as it does untraced, however it looks for
 * them, and its calls of them are still recorded. */
#include "tests/support/mpi.h"

#define NAMES "\"$PROGRAMS/names\""

static struct facts *assert_as_untraced(const char *command)
{
	const char *untraced = must_run("%s", command).out;

	assert_text(must_run("tracerun -qf -o trace %s", command).out, untraced);
	return must_be_sound("trace");
}

static void build_opener(const char *flags)
{
	must_run("gcc -D_GNU_SOURCE " NAMES "/opener.c -o opener %s", flags);
}

Test(optional_names, the_shim_exports_no_function_that_libc_lacks)
{
	assert_text(
		must_run("names() { nm -D --defined-only \"$1\" | sed 's/.* //; s/@.*//' | sort "
			 "-u; };"
			 "comm -23 <(names \"$SHIM\") <(names $(gcc -print-file-name=libc.so.6)) |"
			 "grep -v -e ^tracerun_ -e ^__start_ -e ^__stop_")
			.out,
		"__asan_default_options\n__gmon_start__\n");
}

Test(optional_names, a_program_without_the_libraries_finds_nothing)
{
	must_run("gcc -D_GNU_SOURCE " NAMES "/probe.c -o probe");
	assert_as_untraced("./probe");
	assert_lacks(must_run("tracerun -qf -o trace ./probe").out, "/lib");
}

MPI_TEST(optional_names, a_program_finds_just_what_its_libraries_have)
{
	static const char *const forms[] = { "", "-fno-pic -no-pie", "-fno-plt -Wl,-z,now" };

	for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
		must_run("$MPICC -D_GNU_SOURCE %s " NAMES "/probe.c -o probe "
			 "-Wl,--no-as-needed -lgomp -laio",
			 forms[i]);
		assert_as_untraced("./probe");
	}
	assert_contains(must_run("tracerun -qf -o trace ./probe").out, "io_submit: weak /libaio");
}

MPI_TEST(optional_names, so_does_a_library_that_is_loaded_later)
{
	must_run("gcc -D_GNU_SOURCE " NAMES "/probe.c -o probe &&"
		 "gcc -D_GNU_SOURCE -DPLUGIN -shared -fPIC " NAMES "/probe.c -o plain.so &&"
		 "$MPICC -D_GNU_SOURCE -DPLUGIN -shared -fPIC -Wl,--no-as-needed " NAMES "/probe.c "
		 "-o parallel.so && cp plain.so after.so");
	assert_as_untraced("./probe ./plain.so ./parallel.so libgomp.so.1 ./after.so");
}

Test(optional_names, a_library_that_needs_a_missing_function_is_refused)
{
	must_run("gcc -D_GNU_SOURCE " NAMES "/probe.c -o probe &&"
		 "gcc -shared -fPIC -DUSER \"$PROGRAMS/mpi/stub.c\" -o needy.so");
	assert_contains(must_run("tracerun -o trace ./probe ./needy.so").out,
			"./needy.so: undefined symbol: MPI_");
}

Test(optional_names, calls_in_a_constructor_are_recorded)
{
	build_opener("");
	must_run("gcc -g -fopenmp -shared -fPIC " NAMES "/early_team.c -o team.so");
	assert_count(facts_calls(assert_as_untraced("./opener local ./team.so"), "!$omp barrier *"),
		     3);
}

Test(optional_names, a_lazy_call_reaches_a_library_that_is_opened_after_the_start)
{
	build_opener("-DLATE");
	assert_count(
		facts_calls(assert_as_untraced("./opener global libgomp.so.1"), "omp_test_lock"),
		1);

	struct outcome outcome = shell_run("tracerun -qf -o trace ./opener local libgomp.so.1");
	assert_count(outcome.status, shell_run("./opener local libgomp.so.1").status);
	cr_assert_neq(outcome.status, 0);
}

/* The plugin's team has 3 members only if all its calls reach the same runtime. */
Test(optional_names, a_lazy_plugin_gets_the_runtime_that_its_scope_gives)
{
	build_opener("-Wl,--no-as-needed -lgomp");
	must_run("sed 's/libgomp\\.so\\.1/libcopy.so.1/' $(gcc -print-file-name=libgomp.so.1) "
		 ">libcopy.so.1 && gcc -g -fopenmp -fPIC -c \"$PROGRAMS/openmp/plugin.c\" &&"
		 "gcc -shared plugin.o libcopy.so.1 -Wl,-rpath,\"$PWD\" -o plugin.so");
	assert_count(facts_calls(assert_as_untraced("./opener local ./plugin.so run"),
				 "!$omp barrier *"),
		     3);
	assert_count(
		facts_calls(assert_as_untraced("./opener deep ./plugin.so run"), "!$omp barrier *"),
		3);
}

Test(optional_names, plugins_of_a_program_for_gprof_are_recorded)
{
	build_opener("-pg -rdynamic");
	must_run("gcc -g -fopenmp -shared -fPIC \"$PROGRAMS/openmp/plugin.c\" -o plugin.so");
	assert_count(facts_calls(assert_as_untraced("./opener local ./plugin.so run"),
				 "!$omp barrier *"),
		     3);
}

MPI_TEST(optional_names, functions_that_dlsym_gave_are_recorded)
{
	must_run("gcc " NAMES "/by_handle.c -o app &&"
		 "$MPICC -shared -fPIC \"$MPI_PROGRAMS/ping.c\" -o parallel.so &&"
		 "tracerun -o trace $MPIRUN -np 2 ./app ./parallel.so");

	struct facts *facts = must_be_sound("trace");

	assert_count(facts->ranks, 2);
	assert_count(facts_calls(facts, "MPI_Finalize"), 2);
}
