#include "tools/base/text.h"
#include "tools/cli/doctor/doctor.h"
#include "tools/job/run/program.h"
#include "tools/symbols/elf_traits.h"

#include <stdio.h>
#include <string.h>

static void examine_mpi(const char *libraries)
{
	bool open_mpi = strstr(libraries, "libopen-pal");

	if (!strstr(libraries, "libmpi"))
		return;
	if (strstr(libraries, "libmpi_abi.") && doctor_has_mpi_module("standard"))
		doctor_say(true, "MPI", "by the standard ABI");
	else if (doctor_has_mpi_module(open_mpi ? "openmpi" : "mpich"))
		doctor_say(true, "MPI", open_mpi ? "Open MPI" : "if it has MPICH's ABI");
	else
		doctor_say(false, "MPI",
			   "no module for its MPI; build with make MPICC=/path/to/its/mpicc");
}

static void examine_libraries(char *path)
{
	char *argv[] = { "ldd", path, NULL };
	g_autofree char *libraries = NULL;

	if (!g_spawn_sync(NULL, argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
			  NULL, &libraries, NULL, NULL, NULL))
		return;
	if (strstr(libraries, "not found"))
		doctor_say(false, "libraries", "some are missing, even untraced; see ldd");
	examine_mpi(libraries);
	if (strstr(libraries, "libgomp") || strstr(libraries, "libomp") ||
	    strstr(libraries, "libiomp"))
		doctor_say(true, "OpenMP", strstr(libraries, "libgomp") ? "libgomp" : "libomp");
	if (strstr(libraries, "liburing"))
		doctor_say(false, "io_uring",
			   "its I/O is out of sight; have the program use another engine");
}

static bool examine_program(char *path)
{
	g_autofree char *obstacle = program_obstacle(path), *shown = text_printable(path);
	struct elf_traits contents = elf_traits_of(path);

	printf("\nIn %s:\n", shown);
	if (obstacle) {
		doctor_say(false, "tracing", "%s", obstacle);
		return false;
	}
	if (!contents.is_elf) {
		doctor_say(true, "tracing",
			   "it is a script; its interpreter and what that starts are traced");
		return true;
	}
	doctor_say(!contents.is_go, "threads and I/O",
		   contents.is_go ? "Go bypasses libc; try --kernel syscalls" : "through libc");
	examine_libraries(path);
	doctor_say(true, "its functions",
		   contents.has_hooks ? "it has function hooks"
				      : "by sampling; for exact calls, give --functions or build "
					"it with -finstrument-functions");
	doctor_say(contents.has_names, "their names",
		   contents.has_names
			   ? "from its symbol table"
			   : "it is stripped; install its debug file, or do not strip it");
	doctor_say(contents.has_lines, "source lines",
		   contents.has_lines ? "from its debug information"
				      : "build it with -g, or install its debug file");
	return true;
}

bool doctor_examine_command(char **command)
{
	g_autoptr(GError) error = NULL;
	int status;
	g_autofree char *path = program_find(command[0], &status, &error);

	if (!path) {
		putchar('\n');
		doctor_say(false, "the command", "%s", error->message);
		return false;
	}

	bool traceable = examine_program(path);
	/* After mpirun or the like, the program that matters is among the arguments. */
	for (char **word = command + 1; *word; word++) {
		g_autofree char *other = g_find_program_in_path(*word);

		if (other && elf_traits_of(other).is_elf)
			traceable &= examine_program(other);
	}
	return traceable;
}
