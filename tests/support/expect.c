#include "tests/support/expect.h"

struct outcome must_run(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *line = g_strdup_vprintf(format, args);
	va_end(args);

	struct outcome outcome = shell_run("%s", line);
	cr_assert_eq(outcome.status, 0, "`%s` gave status %d:\n%.2000s%.2000s", line,
		     outcome.status, outcome.out, outcome.err);
	return outcome;
}

void need_command(const char *command)
{
	g_autofree char *path = g_find_program_in_path(command);

	if (!path)
		cr_skip_test("%s is not installed", command);
}
