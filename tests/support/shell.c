#include "tests/support/shell.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char *scratch;

static void remove_scratch(void)
{
	char *argv[] = { "rm", "-rf", scratch, NULL };

	g_spawn_sync("/", argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL);
}

const char *shell_scratch(void)
{
	if (scratch)
		return scratch;

	scratch = g_dir_make_tmp("tracerun-test-XXXXXX", NULL);
	if (!scratch || chdir(scratch) || chmod(scratch, 0755))
		g_error("cannot make a scratch folder");
	atexit(remove_scratch);

	g_autofree char *path = g_strconcat(BUILD_DIR "/bin:", g_getenv("PATH"), NULL);
	g_setenv("PATH", path, TRUE);
	g_setenv("SHIM", BUILD_DIR "/lib/libshim.so", TRUE);
	g_setenv("BUILD", BUILD_DIR, TRUE);
	g_setenv("SOURCE", SOURCE_DIR, TRUE);
	g_setenv("PROGRAMS", SOURCE_DIR "/tests/programs", TRUE);
	/* Open MPI, for any user on any number of cores. */
	g_setenv("OMPI_ALLOW_RUN_AS_ROOT", "1", TRUE);
	g_setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1", TRUE);
	g_setenv("OMPI_MCA_rmaps_base_oversubscribe", "1", TRUE);
	g_setenv("OMPI_MCA_hwloc_base_binding_policy", "none", TRUE);
	g_setenv("OMPI_MCA_mpi_yield_when_idle", "1", TRUE);
	/* Criterion's sandbox and make's job server are not for the commands. */
	g_unsetenv("BXFI_MAP");
	g_unsetenv("MAKEFLAGS");
	return scratch;
}

struct outcome shell_vrun(const char *format, va_list args)
{
	g_autofree char *line = g_strdup_vprintf(format, args);
	/* The trailing exit keeps bash alive to turn a signal into a status. */
	g_autofree char *script = g_strconcat(line, "\nexit $?", NULL);
	char *argv[] = { "timeout", "-k", "5", "600", "bash", "-c", script, NULL };
	struct outcome outcome = { 0 };
	g_autoptr(GError) error = NULL;
	int status;

	if (!g_spawn_sync(shell_scratch(), argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
			  &outcome.out, &outcome.err, &status, &error))
		g_error("cannot run `%s`: %s", line, error->message);
	outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	return outcome;
}

struct outcome shell_run(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	struct outcome outcome = shell_vrun(format, args);
	va_end(args);
	return outcome;
}
