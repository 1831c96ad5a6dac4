/* Shell commands for tests and benchmarks, run in a scratch folder that goes when the process ends.
 *
 * The built tracerun is first on PATH. $SHIM is the built libshim.so, $BUILD the build folder,
 * $SOURCE the project's root and $PROGRAMS its tests/programs. Results are never freed. */
#pragma once

#include <glib.h>

struct outcome {
	int status; /* As a shell reports it: 128 + N after signal N, 124 after the time limit. */
	char *out, *err;
};

/* Makes the scratch folder on first use, and changes into it. */
const char *shell_scratch(void);

/* Runs a bash command line for at most ten minutes. */
struct outcome shell_run(const char *format, ...) G_GNUC_PRINTF(1, 2);
struct outcome shell_vrun(const char *format, va_list args) G_GNUC_PRINTF(1, 0);
