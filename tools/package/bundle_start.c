/* The bundle's bin/tracerun. It is static, and runs the real one on the libraries that the bundle
 * carries. It sets no variable, so none of them reaches a traced program. */
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	LOADER_ARGUMENTS = 6,
	EXIT_CANNOT_START = 125
};

int main(int argc, char **argv)
{
	char self[PATH_MAX] = "", *loader, *libraries, *program,
	     *arguments[LOADER_ARGUMENTS + argc];
	const char *prefix = realpath("/proc/self/exe", self) ? dirname(dirname(self)) : NULL;
	const char *users = getenv("LD_LIBRARY_PATH") ?: ""; /* It may lead to the site's MPI. */

	/* The loader has the program's name, since that is what `ps` and the shim know it by. */
	if (prefix && asprintf(&loader, "%s/libexec/tracerun", prefix) > 0 &&
	    asprintf(&program, "%s/libexec/tracerun.bin", prefix) > 0 &&
	    asprintf(&libraries, "%s/libexec%s%s", prefix, *users ? ":" : "", users) > 0) {
		memcpy(arguments,
		       (char *[]){ argv[0], "--library-path", libraries, "--argv0", argv[0],
				   program },
		       LOADER_ARGUMENTS * sizeof *argv);
		memcpy(arguments + LOADER_ARGUMENTS, argv + 1, argc * sizeof *argv);
		execv(loader, arguments);
	}
	perror("tracerun needs /proc, and the whole of its bundle");
	return EXIT_CANNOT_START;
}
