#include "tests/bench/bench.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct benchmark {
	const char *name;
	void (*run)(void);
};

static GArray *benchmarks;
static const char *current;
static GString *targets;

void bench_register(const char *name, void (*run)(void))
{
	struct benchmark benchmark = { name, run };

	if (!benchmarks)
		benchmarks = g_array_new(FALSE, FALSE, sizeof benchmark);
	g_array_append_val(benchmarks, benchmark);
}

bool bench_prepare(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	struct outcome outcome = shell_vrun(format, args);
	va_end(args);
	if (outcome.status)
		printf("  left out, since preparing it failed: %.300s\n", outcome.err);
	return outcome.status == 0;
}

static double last_number(const char *text)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	double number = NAN;

	for (char **line = lines; *line; line++) {
		char *end;
		double value = g_ascii_strtod(*line, &end);

		if (end != *line && !*end)
			number = value;
	}
	return number;
}

static double take_turn(const struct contender *contender, enum measure measure)
{
	g_autofree char *quoted = g_shell_quote(contender->command);
	struct outcome outcome;

	shell_run("rm -rf out out.old");
	if (measure == MEASURE_WALL_MS)
		outcome = shell_run("from=${EPOCHREALTIME/[.,]}; { %s; } >/dev/null || exit\n"
				    "echo $((${EPOCHREALTIME/[.,]} - from))e-3",
				    contender->command);
	else if (measure == MEASURE_PEAK_MIB)
		outcome = shell_run(
			"/usr/bin/time -f %%M -o peak bash -c %s >/dev/null && cat peak", quoted);
	else
		outcome = shell_run("%s", contender->command);
	if (outcome.status) {
		printf("  %s failed: %.300s\n", contender->name, outcome.err);
		return NAN;
	}
	return last_number(outcome.out) / (measure == MEASURE_PEAK_MIB ? 1024 : 1);
}

static int compare_doubles(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

static bool installed(const struct contender *contender)
{
	g_autofree char *path = contender->needs ? g_find_program_in_path(contender->needs) : NULL;

	return path || !contender->needs;
}

void bench_compare(const char *title, enum measure measure, int rounds,
		   struct contender *contenders)
{
	int count = 0;

	printf("\n%s\n", title);
	for (; contenders[count].name; count++)
		contenders[count].median = installed(&contenders[count]) ? 0 : NAN;

	g_autofree double *values = g_new0(double, (size_t)count *rounds);
	for (int turn = 0; turn < count * rounds; turn++) {
		struct contender *contender = &contenders[turn % count];

		if (!isnan(contender->median))
			contender->median = values[turn % count * rounds + turn / count] =
				take_turn(contender, measure);
	}
	for (int i = 0; i < count; i++) {
		double *own = &values[i * rounds];

		if (isnan(contenders[i].median)) {
			printf("  %-34s left out%s\n", contenders[i].name,
			       installed(&contenders[i]) ? "" : ": not installed");
			continue;
		}
		qsort(own, rounds, sizeof *own, compare_doubles);
		contenders[i].median = own[rounds / 2];
		printf("  %-34s %10.2f  (%.2f to %.2f)  x%.2f\n", contenders[i].name,
		       own[rounds / 2], own[0], own[rounds - 1],
		       own[rounds / 2] / contenders[0].median);
	}
	shell_run("rm -rf out out.old");
}

void bench_target(const char *what, double value, double limit)
{
	if (isnan(value) || isnan(limit))
		printf("  target not measured: %s\n", what);
	else
		printf("  target %s: %s is %.3f, at most %.3f\n", value <= limit ? "met" : "MISSED",
		       what, value, limit);
	g_string_append_printf(targets, "  %-16s %-52s %8.3f %8.3f%s\n", current, what, value,
			       limit, value > limit ? "  MISSED" : "");
}

int main(int argc, char **argv)
{
	setvbuf(stdout, NULL, _IOLBF, 0);
	shell_scratch();
	targets = g_string_new(NULL);
	printf("Each row: median (range) and ratio to the first row.\n");
	for (guint i = 0; benchmarks && i < benchmarks->len; i++) {
		const struct benchmark *benchmark = &g_array_index(benchmarks, struct benchmark, i);

		current = benchmark->name;
		if (argc == 1 || g_strv_contains((const char *const *)argv + 1, benchmark->name))
			benchmark->run();
	}
	printf("\nAll targets, each with its value and its limit\n%s", targets->str);
	return 0;
}
