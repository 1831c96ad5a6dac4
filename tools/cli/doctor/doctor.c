#include "tools/cli/doctor/doctor.h"

#include "tools/base/files.h"
#include "tools/base/text.h"
#include "tools/job/run/program.h"

#include <stdio.h>

void doctor_say(bool available, const char *subject, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *raw = g_strdup_vprintf(format, args);
	va_end(args);

	g_autofree char *detail = text_printable(raw);
	printf("  %-4s%-24s%s\n", available ? "yes" : "no", subject, detail);
}

bool doctor_has_mpi_module(const char *abi)
{
	g_autofree char *relative = g_strdup_printf("lib/tracerun/mpi-%s.so", abi);
	g_autofree char *path = installed_path(relative);

	return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}
