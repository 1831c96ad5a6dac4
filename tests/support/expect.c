#include "tests/support/expect.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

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

void need_perf_events(void)
{
	struct perf_event_attr attributes = { .size = sizeof attributes,
					      .type = PERF_TYPE_SOFTWARE,
					      .config = PERF_COUNT_SW_PAGE_FAULTS,
					      .exclude_kernel = true };
	int fd = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0);

	if (fd < 0)
		cr_skip_test("perf events are denied here");
	close(fd);
}

/* Tests free nothing. Under `make sanitize` it is the tools that they run which must not leak. */
int __lsan_is_turned_off(void);
int __lsan_is_turned_off(void)
{
	return 1;
}

void assert_same_events(const char *a, const char *b)
{
	must_run("events() { otf2-print $1/traces.otf2 | sed 's/ <[0-9]*>//g' | sort; };"
		 "events %s >a.events && events %s | diff a.events - >&2 && grep -q ENTER a.events",
		 a, b);
}
