#include "tools/analyse/runs/scaling.h"

#include "tools/analyse/findings/finding.h"
#include "tools/base/message.h"

static bool check_run(const struct analysis *analysis, GError **error)
{
	const struct run *run = analysis->parts.run;
	const struct finding *first =
		analysis->findings->len ? (const void *)analysis->findings->data : NULL;

	if (run->is_attached || (first && first->class <= FINDING_HANG))
		return fail(error, "%s does not hold a run from its start to its end; leave it out",
			    run->trace->path);
	if (launches_are_apart(analysis->launches, run))
		return fail(error,
			    "%s holds more than one MPI launch, or other work beside it; trace "
			    "each mpirun by itself",
			    run->trace->path);
	return true;
}

static bool is_better_to_judge(const struct digest *run, const struct digest *best)
{
	if (!best || !run->crowding != !best->crowding)
		return !best || !run->crowding;
	if (run->workers.count != best->workers.count)
		return run->workers.count > best->workers.count;
	return run->elapsed < best->elapsed;
}

bool scaling_add(struct scaling *scaling, struct analysis **analysis, GError **error)
{
	if (!check_run(*analysis, error))
		return false;

	struct digest *run = digest_new(*analysis);
	g_ptr_array_add(scaling->runs, run);
	if (is_better_to_judge(run, scaling->largest)) {
		struct analysis *earlier = scaling->analysis;

		scaling->largest = run;
		scaling->analysis = *analysis;
		*analysis = earlier;
	}
	return true;
}

static int smallest_and_fastest_first(const void *left, const void *right)
{
	const struct digest *a = *(struct digest *const *)left, *b = *(struct digest *const *)right;

	if (a->workers.count != b->workers.count)
		return a->workers.count < b->workers.count ? -1 : 1;
	return (a->elapsed > b->elapsed) - (a->elapsed < b->elapsed);
}

static bool check_programs(const struct digest *one, const struct digest *other, GError **error)
{
	if (digests_are_of_one_program(one, other))
		return true;
	if (g_str_equal(one->program, other->program))
		return fail(error,
			    "%s and %s are traces of different programs: they have no functions in "
			    "common; give runs of one program",
			    one->path, other->path);
	return fail(
		error,
		"%s and %s are traces of different programs, %s and %s; give runs of one program",
		one->path, other->path, *one->program ? one->program : "an unnamed one",
		*other->program ? other->program : "an unnamed one");
}

bool scaling_finish(struct scaling *scaling, GError **error)
{
	const GPtrArray *runs = scaling->runs;

	g_ptr_array_sort(scaling->runs, smallest_and_fastest_first);
	for (guint i = 1; i < runs->len; i++)
		if (!check_programs(runs->pdata[0], runs->pdata[i], error))
			return false;

	g_autofree char *size = scaling_name_size(runs->pdata[0]);
	if (((const struct digest *)runs->pdata[runs->len - 1])->workers.count ==
	    scaling_smallest(scaling)->workers.count)
		return fail(
			error,
			"there is only a single size, %s; add a run with another number of ranks "
			"or threads, or compare two of the same size with `tracerun diff`",
			size);
	return true;
}

static double size_ratio(const struct scaling *scaling, const struct digest *run)
{
	return (double)run->workers.count / scaling_smallest(scaling)->workers.count;
}

double scaling_ideal(const struct scaling *scaling, const struct digest *run, double time)
{
	return scaling->is_weak ? time : time / size_ratio(scaling, run);
}

double scaling_efficiency(const struct scaling *scaling, const struct digest *run)
{
	return scaling_ideal(scaling, run, (double)scaling_smallest(scaling)->elapsed) /
	       (double)run->elapsed;
}

double scaling_speedup(const struct scaling *scaling, const struct digest *run)
{
	return scaling_efficiency(scaling, run) * size_ratio(scaling, run);
}

double scaling_of_computation(const struct scaling *scaling, const struct digest *run)
{
	return scaling_ideal(scaling, run, (double)scaling_smallest(scaling)->workers.useful) *
	       size_ratio(scaling, run) / (double)run->workers.useful;
}

static double elapsed_in(const struct digest *run, const struct cost *like)
{
	const struct cost *cost = digest_find(run, like);

	return like->kind == COST_WAIT ? (double)cost->total / run->workers.count
				       : (double)cost->critical;
}

struct excess scaling_excess(const struct scaling *scaling, const struct cost *cost)
{
	double smallest = elapsed_in(scaling_smallest(scaling), cost);

	return (struct excess){ smallest, elapsed_in(scaling->largest, cost),
				scaling_ideal(scaling, scaling->largest, smallest) };
}

char *scaling_name_size(const struct digest *run)
{
	uint32_t count = run->workers.count;

	if (run->ranks && run->ranks != count)
		return g_strdup_printf("%u rank%s with %u threads in all", run->ranks,
				       run->ranks == 1 ? "" : "s", count);
	return g_strdup_printf("%u %s%s", count, run->ranks ? "rank" : "thread",
			       count == 1 ? "" : "s");
}
