#include "tests/support/mpi.h"

static void set_command(const char *variable, const char *command, const char *mpi)
{
	g_autofree char *name = g_strconcat(command, ".", mpi, NULL);

	need_command(name);
	g_setenv(variable, name, TRUE);
}

void mpi_choose(const char *mpi)
{
	set_command("MPICC", "mpicc", mpi);
	set_command("MPICXX", "mpicxx", mpi);
	set_command("MPIFC", "mpif90", mpi);
	set_command("MPIRUN", "mpirun", mpi);
	g_setenv("MPI_PROGRAMS", SOURCE_DIR "/tests/programs/mpi", TRUE);
}

void mpi_build(const char *program)
{
	must_run("$MPICC -g -pthread \"$MPI_PROGRAMS/%s.c\" -o app", program);
}

struct facts *mpi_trace(const char *program, unsigned ranks)
{
	mpi_build(program);
	must_run("tracerun -o trace $MPIRUN -np %u ./app", ranks);
	return must_be_sound("trace");
}

/* Records of other interfaces stand in regions of their own, whose names this leaves out. */
static const char tidy_records[] =
	"/^ENTER/ { split($0, part, \"\\\"\"); region[++depth] = part[2]; next }"
	"/^LEAVE/ { if (line && region[depth] ~ /^MPI/) { print line; line = \"\" } depth--; next }"
	"/^CALLING_CONTEXT_SAMPLE/ { next }"
	"!/^[A-Z]/ || region[depth] !~ /^MPI/ || region[depth] ~ /^MPI_(Init|Finalize)/ { next }"
	"{ $2 = $3 = \"\";"
	"  gsub(/ \\([^)]*\\)| <[0-9]+>|\"|file:[^ ]*\\/|\\[[^]]*\\]/, \"\");"
	"  gsub(/[A-Z][a-z][A-Za-z ]*: |,/, \"\"); gsub(/ +/, \" \"); sub(/ $/, \"\");"
	"  name = region[depth]; sub(/^MPIX?_/, \"\", name);"
	"  line = (line ? line \"; \" : name \": \") $0 }";

const char *mpi_records(unsigned rank)
{
	return must_run("set -o pipefail; otf2-print -L %u trace/traces.otf2 | awk '%s'", rank,
			tidy_records)
		.out;
}
