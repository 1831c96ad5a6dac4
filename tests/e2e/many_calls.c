/* Every family of wrapped calls, for 20,000 rounds and so through many chunks, under each way of
 * recording. The programs say what their traces must hold: see tests/programs/many/many.h. */
#include "tests/support/mpi.h"

#include "tests/support/facts/reading.h"

static uint64_t found(struct facts *facts, const char *what, const char *name)
{
	if (g_str_equal(what, "calls"))
		return facts_calls(facts, name) + facts_tally(facts->counted_calls, name);
	if (g_str_equal(what, "records"))
		return facts_records(facts, name);
	if (g_str_equal(what, "values"))
		return facts_tally(facts->metrics, name);
	if (g_str_equal(what, "sent"))
		return facts_messages(facts, FACTS_ANY, FACTS_ANY).bytes;

	struct facts_bytes bytes = g_str_has_prefix(what, "mpi-")
					   ? facts_io_by(facts, "MPI-IO", name)
					   : facts_io(facts, name);

	return g_str_has_suffix(what, "read") ? bytes.read : bytes.written;
}

/* Returns a line for each count that is not as the program expects. */
static const char *differences(struct facts *facts)
{
	const char *sums = must_run("awk '{ sum[$1 \" \" $2] += $3 } "
				    "END { for (key in sum) printf \"%%s %%.0f\\n\", key, sum[key] "
				    "}' run/expected")
				   .out;
	g_auto(GStrv) lines = g_strsplit(sums, "\n", 0);
	GString *text = g_string_new(NULL);

	cr_assert(*sums, "the program expects nothing");
	for (char **line = lines; **line; line++) {
		g_auto(GStrv) words = g_strsplit(*line, " ", 3);
		uint64_t count = found(facts, words[0], words[1]);

		if (count != strtoull(words[2], NULL, 10))
			g_string_append_printf(text, "%s, but found %" G_GUINT64_FORMAT "\n", *line,
					       count);
	}
	return g_string_free(text, FALSE);
}

static struct outcome trace(const char *options, const char *command)
{
	return must_run("rm -rf run && mkdir run && cd run && tracerun -o trace %s %s", options,
			command);
}

static void check_exactly(const char *options, const char *command)
{
	trace(options, command);

	struct facts *facts = must_be_sound("run/trace");
	const char *wrong = differences(facts);

	cr_assert(!*wrong, "with options \"%s\":\n%s", options, wrong);
	facts_free(facts);
}

static void check_small_ring(const char *command)
{
	assert_contains(trace("--ring 64K", command).err, "--ring kept only the latest");

	struct facts *facts = facts_read("run/trace");

	/* Where the first sends are gone, the Nth that is left is not that of the Nth receive. So
	 * the sizes that MPICH does not tell stay unknown too. */
	if (g_strcmp0(g_getenv("MPIRUN"), "mpirun.mpich") == 0)
		g_hash_table_remove(facts->broken, RULE_UNEQUAL_SIZES);
	if (g_hash_table_contains(facts->broken, RULE_UNPAIRED_MESSAGES))
		g_hash_table_remove(facts->broken, RULE_EARLY_MESSAGE);
	assert_text(facts_broken_rules(facts, true), "");
	cr_assert_gt(facts_calls(facts, "*"), 100);
}

static void check_every_way(const char *command)
{
	check_exactly("", command);
	check_exactly("--ring 256M", command);
	check_exactly("--sample 1000 --callstacks --heap", command);
	check_small_ring(command);
}

static void check_program(const char *compiler, const char *name, const char *flags)
{
	need_command(compiler);
	must_run("%s -O1 -g -D_GNU_SOURCE -pthread \"$PROGRAMS/many/%s.c\" -o app %s", compiler,
		 name, flags);
	check_every_way("../app");
}

Test(many_calls, posix_io_aio_sockets_and_waits)
{
	check_program("gcc", "descriptors", "-laio");
}

Test(many_calls, stdio)
{
	check_program("gcc", "streams", "-fno-builtin -fno-inline");
}

Test(many_calls, pthread)
{
	check_program("gcc", "threads", "");
}

Test(many_calls, processes)
{
	check_program("gcc", "processes", "");
}

Test(many_calls, annotations_and_function_hooks)
{
	check_program("gcc", "marked", "-finstrument-functions -I\"$SOURCE\"");
}

static void check_openmp(const char *compiler)
{
	g_setenv("OMP_WAIT_POLICY", "passive", TRUE);
	check_program(compiler, "openmp", "-fopenmp");
}

Test(many_calls, libgomp)
{
	check_openmp("gcc");
}

Test(many_calls, libomp)
{
	check_openmp("clang");
}

/* One rank, since ranks that spin while they wait for each other would need an idle machine. */
static void check_mpi(const char *program)
{
	mpi_build(program);
	check_every_way("$MPIRUN -np 1 ../app");
}

MPI_TEST(many_calls, messages_probes_and_errors)
{
	check_mpi("many_messages");
}

MPI_TEST(many_calls, collectives_and_communicators)
{
	check_mpi("many_collectives");
}

MPI_TEST(many_calls, one_sided)
{
	check_mpi("many_transfers");
	check_exactly("", "$MPIRUN -np 1 ../app threads");
}

MPI_TEST(many_calls, mpi_io)
{
	check_mpi("many_files");
}
