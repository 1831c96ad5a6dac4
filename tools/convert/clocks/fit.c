/* With the rates known, each route demands a least difference of two offsets. Such demands are met
 * as shortest paths are found. If no one set of offsets meets them, the run is cut into ever more
 * parts, each with its own. */
#include "tools/convert/clocks/fit.h"

#include "tools/convert/clocks/drift.h"

#include <math.h>
#include <string.h>

/* Nanoseconds. */
#define ROUNDING 1.0
#define NEGLIGIBLE 0.01
#define FIRST_SLACK 100.0
/* A message's two ends meet the bends at slightly different times. */
#define STEEPEST_BEND 0.001

enum {
	PARTS_FACTOR = 4
};

struct demand {
	uint32_t from, to;
	double least;      /* Of offset[to] - offset[from]. */
	double begin, end; /* When it holds, in the job's time. */
};

struct problem {
	uint32_t clocks;
	const GArray *demands;
	double slack; /* By how much a demand may be missed. */
};

enum direction {
	UPWARDS,
	DOWNWARDS
};

/* Moves offsets one way, as little as meets the demands. Returns false if nothing does. */
static bool push(const struct problem *problem, double *offsets, enum direction direction)
{
	for (uint32_t round = 0; round <= problem->clocks; round++) {
		bool moved = false;

		for (guint i = 0; i < problem->demands->len; i++) {
			const struct demand *demand =
				&g_array_index(problem->demands, struct demand, i);
			double least = demand->least - problem->slack;

			if (!(offsets[demand->to] < offsets[demand->from] + least - NEGLIGIBLE))
				continue;
			if (direction == UPWARDS)
				offsets[demand->to] = offsets[demand->from] + least;
			else
				offsets[demand->from] = offsets[demand->to] - least;
			moved = true;
		}
		if (!moved)
			return true;
	}
	return false;
}

/* The mean of two solutions is one too, and favours neither senders nor receivers. */
static bool settle(const struct problem *problem, double *offsets)
{
	g_autofree double *lowered = g_new(double, problem->clocks);

	memcpy(lowered, offsets, problem->clocks * sizeof *offsets);
	if (!push(problem, offsets, UPWARDS) || !push(problem, lowered, DOWNWARDS))
		return false;
	for (uint32_t clock = 0; clock < problem->clocks; clock++)
		offsets[clock] = (offsets[clock] + lowered[clock]) / 2;
	return true;
}

static bool can_be_met(const struct problem *problem)
{
	g_autofree double *offsets = g_new0(double, problem->clocks);

	return push(problem, offsets, UPWARDS);
}

/* Each clock's lowest or highest possible offset, if the reference has none. */
static double *find_bounds(const struct problem *problem, uint32_t reference,
			   enum direction direction)
{
	double *bounds = g_new0(double, problem->clocks);

	for (uint32_t clock = 0; clock < problem->clocks; clock++)
		if (clock != reference)
			bounds[clock] = direction == UPWARDS ? -INFINITY : INFINITY;
	push(problem, bounds, direction);
	return bounds;
}

/* Midway between its bounds, a clock is wrong by the least. Without both, the wall clock decides.
 */
static void place_clocks(const struct problem *problem, uint32_t reference,
			 struct clock_correction *corrections)
{
	g_autofree double *lowest = find_bounds(problem, reference, UPWARDS);
	g_autofree double *highest = find_bounds(problem, reference, DOWNWARDS);
	g_autofree double *offsets = g_new(double, problem->clocks);

	for (uint32_t clock = 0; clock < problem->clocks; clock++) {
		double reach = (highest[clock] - lowest[clock]) / 2;

		corrections[clock].uncertainty = clock == reference ? 0 : reach + problem->slack;
		offsets[clock] = isfinite(reach) ? lowest[clock] + reach
						 : CLAMP(corrections[clock].offset, lowest[clock],
							 highest[clock]);
	}
	settle(problem, offsets);
	for (uint32_t clock = 0; clock < problem->clocks; clock++)
		corrections[clock].offset = offsets[clock];
}

static struct demand demand_of(const struct route *route, const GArray *passages,
			       const struct clock_correction *corrections)
{
	return (struct demand){ route->from, route->to,
				ROUNDING + passages_least_offset(passages,
								 corrections[route->from].rate,
								 corrections[route->to].rate) };
}

/* What each stretch demands beyond the lines. */
static GArray *demand_bends(const struct evidence *evidence,
			    const struct clock_correction *corrections)
{
	GArray *demands = g_array_new(FALSE, FALSE, sizeof(struct demand));

	for (guint i = 0; i < evidence->routes->len; i++) {
		const struct route *route = evidence->routes->pdata[i];
		const struct clock_correction *receiver = &corrections[route->to];
		GHashTableIter stretches;

		g_hash_table_iter_init(&stretches, route->stretches);
		for (struct stretch *stretch;
		     g_hash_table_iter_next(&stretches, NULL, (void **)&stretch);) {
			struct demand demand = demand_of(route, stretch->passages, corrections);

			demand.least -= receiver->offset - corrections[route->from].offset;
			demand.least += STEEPEST_BEND * fabs(demand.least);
			demand.begin = correction_apply(receiver, (double)stretch->begin);
			demand.end = correction_apply(receiver, (double)stretch->end);
			g_array_append_val(demands, demand);
		}
	}
	return demands;
}

/* A demand is met throughout its time if it is met at all the bends around that. */
static GPtrArray *sort_into_bends(const GArray *demands, uint32_t parts, double *first,
				  double *step)
{
	GPtrArray *by_bend = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	const struct demand *all = (const struct demand *)demands->data;
	double last = -INFINITY;

	*first = INFINITY;
	for (guint i = 0; i < demands->len; i++) {
		*first = MIN(*first, all[i].begin);
		last = MAX(last, all[i].end);
	}
	*step = MAX(1, (last - *first) / parts);
	for (uint32_t bend = 0; bend <= parts; bend++)
		g_ptr_array_add(by_bend, g_array_new(FALSE, FALSE, sizeof *all));
	for (guint i = 0; i < demands->len; i++) {
		uint32_t final = (uint32_t)MIN(ceil((all[i].end - *first) / *step), parts);

		for (uint32_t bend = (uint32_t)((all[i].begin - *first) / *step); bend <= final;
		     bend++)
			g_array_append_val(by_bend->pdata[bend], all[i]);
	}
	return by_bend;
}

static bool try_bends(struct problem whole, uint32_t parts, struct clock_correction *corrections)
{
	double first, step;
	g_autoptr(GPtrArray) by_bend = sort_into_bends(whole.demands, parts, &first, &step);
	g_autofree double *offsets = g_new0(double, whole.clocks);

	for (uint32_t bend = 0; bend <= parts; bend++) {
		if (!settle(&(struct problem){ whole.clocks, by_bend->pdata[bend], whole.slack },
			    offsets))
			return false;
		for (uint32_t clock = 0; clock < whole.clocks; clock++) {
			corrections[clock].first_bend = first;
			corrections[clock].bend_step = step;
			g_array_set_size(corrections[clock].bends, bend);
			g_array_append_val(corrections[clock].bends, offsets[clock]);
		}
	}
	return true;
}

/* Returns the slack that was needed. */
static double bend_clocks(const struct evidence *evidence, struct clock_correction *corrections)
{
	g_autoptr(GArray) demands = demand_bends(evidence, corrections);
	struct problem problem = { evidence->clocks, demands };

	for (uint32_t parts = PARTS_FACTOR; !try_bends(problem, parts, corrections);) {
		if (parts < evidence->stretches * PARTS_FACTOR)
			parts *= PARTS_FACTOR;
		else
			problem.slack = MAX(FIRST_SLACK, 2 * problem.slack);
	}
	return problem.slack;
}

/* From the first passage to the last on any one route. */
static double longest_route(const struct evidence *evidence)
{
	int64_t longest = 0;

	for (guint i = 0; i < evidence->routes->len; i++) {
		const GArray *passages =
			((const struct route *)evidence->routes->pdata[i])->passages;

		longest = MAX(longest,
			      g_array_index(passages, struct passage, passages->len - 1).left -
				      g_array_index(passages, struct passage, 0).left);
	}
	return (double)longest;
}

double clocks_fit(const struct evidence *evidence, uint32_t reference,
		  struct clock_correction *corrections)
{
	g_autofree double *doubts = g_new(double, evidence->clocks);
	g_autoptr(GArray) demands = g_array_new(FALSE, FALSE, sizeof(struct demand));
	struct problem problem = { evidence->clocks, demands };
	double duration = longest_route(evidence);

	clocks_fit_drift(evidence, reference, corrections, doubts);
	for (guint i = 0; i < evidence->routes->len; i++) {
		const struct route *route = evidence->routes->pdata[i];
		struct demand demand = demand_of(route, route->passages, corrections);

		g_array_append_val(demands, demand);
	}
	while (!can_be_met(&problem))
		problem.slack = MAX(FIRST_SLACK, 2 * problem.slack);
	place_clocks(&problem, reference, corrections);
	for (uint32_t clock = 0; clock < evidence->clocks; clock++)
		corrections[clock].uncertainty += doubts[clock] * duration / 2;
	return problem.slack > 0 ? bend_clocks(evidence, corrections) : 0;
}
