#include "tools/analyse/runs/scaling_findings.h"

#include "tools/analyse/findings/finder.h"
#include "tools/base/collections.h"

#include <math.h>
#include <string.h>

/* Of the largest run's elapsed time. Less than the first is the noise between any two runs. */
#define LEAST_SHARE 0.02
#define LEAST_WAITING_SHARE 0.05
#define GOOD_EFFICIENCY 0.9
/* Work is serial if all threads together have no more than this of what the path has. */
#define SERIAL_RATIO 1.25
#define LEAST_DEVIATIONS 2

struct judge {
	const struct scaling *scaling;
	struct finder finder;
	const char *smallest, *largest; /* Their sizes. */
};

static const char *say_time(struct judge *judge, double time)
{
	return finder_time(&judge->finder, (uint64_t)time);
}

/* How far samples may be out in telling a function's part of a run. */
static double variance_of(const struct digest *run, double time)
{
	return time * (double)run->sample_period * MAX(1 - time / (double)run->elapsed, 0);
}

/* What the largest run's own report says of the function, or NULL. */
static const struct finding *finding_in_report(const struct scaling *scaling, const char *function)
{
	const GArray *findings = scaling->analysis->findings;

	for (guint i = 0; i < findings->len; i++)
		if (g_strcmp0(g_array_index(findings, struct finding, i).cause, function) == 0)
			return &g_array_index(findings, struct finding, i);
	return NULL;
}

/* 0 if it may be the chance of sampling, and no measured waiting bears it out. */
static double excess_of(const struct scaling *scaling, const struct cost *cost)
{
	struct excess excess = scaling_excess(scaling, cost);
	double scale = scaling_ideal(scaling, scaling->largest, 1),
	       time = excess.largest - excess.ideal;
	double noise =
		sqrt(variance_of(scaling->largest, excess.largest) +
		     scale * scale * variance_of(scaling_smallest(scaling), excess.smallest));
	const struct finding *own = finding_in_report(scaling, cost->name);

	if (!cost->is_sampled || time >= LEAST_DEVIATIONS * noise)
		return time;
	return own ? MIN(time, (double)own->saving) : 0;
}

/* Takes the culprit and the waits from there. */
static void borrow_from_report(const struct scaling *scaling, struct finding *finding)
{
	const struct finding *own = finding_in_report(scaling, finding->cause);

	if (!own)
		return;
	finding->chain = own->chain;
	finding->moment = own->moment;
	finding->moment_cause = own->moment_cause;
	finding->cause_process = own->cause_process;
	finding->cause_thread = own->cause_thread;
	if (g_str_equal(own->kind, wait_kind_key(WAIT_LOCK)) ||
	    g_str_equal(own->kind, wait_kind_key(WAIT_GIL)) ||
	    g_str_equal(own->kind, "serial_io")) {
		finding->kind = own->kind;
		finding->title = own->title;
		finding->advice = own->advice;
	}
}

/* Returns the reason. */
static const char *diagnose_function(struct judge *judge, const struct cost *cost,
				     struct finding *finding)
{
	const struct scaling *scaling = judge->scaling;
	const struct digest *smallest = scaling_smallest(scaling), *largest = scaling->largest;
	double before = (double)digest_find(smallest, cost)->total,
	       mean = (double)cost->total / largest->workers.count;
	double growth = mean - scaling_ideal(scaling, largest, before / smallest->workers.count);

	if ((double)cost->total <= SERIAL_RATIO * (double)cost->critical) {
		finding->kind = "serial_work";
		finding->title = "Serial work";
		finding->advice =
			"Share it out, make it faster, or do it while the others compute.";
		return "Only one rank or thread runs it at a time.";
	}
	if (growth < excess_of(scaling, cost) / 2) {
		finding->kind = "load_imbalance";
		finding->title = "Load imbalance";
		finding->advice = "Share its work more evenly.";
		return finder_say(&judge->finder, "It is shared unevenly: the mean is %s.",
				  say_time(judge, mean));
	}
	finding->kind = "growing_work";
	finding->title = "Work that grows";
	finding->advice = "Look for work that each one repeats, or that grows with their number. "
			  "If there is none, they compete for memory, caches or the disk.";
	return finder_say(&judge->finder, "Its time, summed over all, grows from %s to %s.",
			  say_time(judge, before), say_time(judge, (double)cost->total));
}

static const char *diagnose(struct judge *judge, const struct cost *cost, struct finding *finding)
{
	if (cost->kind == COST_NO_CPU) {
		finding->kind = "os_noise";
		finding->title = "Waiting for a CPU";
		finding->advice = "Keep other work off the job's cores, and run it again.";
		return "That is not the program's doing.";
	}
	finding->cause = cost->kind == COST_FUNCTION
				 ? cost->name
				 : finder_site_function(&judge->finder, cost->site);
	finding->cause_site = cost->site;
	if (cost->kind == COST_CALL) {
		finding->kind = "communication";
		finding->title = "Communication";
		finding->advice = "Make fewer or smaller calls there, or overlap them with work.";
		return "That is the call's own time, beyond any waiting for others.";
	}

	const char *reason = diagnose_function(judge, cost, finding);
	borrow_from_report(judge->scaling, finding);
	return reason;
}

static const char *name_of(struct judge *judge, const struct cost *cost)
{
	const char *name = finder_site(&judge->finder, cost->name),
		   *line = g_strrstr(cost->site, " at ");

	if (cost->kind == COST_NO_CPU)
		return "Time without a CPU";
	line = line ? (strrchr(line, '/') ? strrchr(line, '/') + 1 : line + strlen(" at ")) : NULL;
	return line ? finder_say(&judge->finder, "%s (%s)", name, line) : name;
}

static void add_cost(struct judge *judge, const struct cost *cost, double saving)
{
	struct excess excess = scaling_excess(judge->scaling, cost);
	struct finding finding = { .site = cost->site,
				   .time = cost->total,
				   .saving = (uint64_t)saving };
	const char *reason = diagnose(judge, cost, &finding);

	finder_add(&judge->finder, finding,
		   "%s does not scale: it takes %s of the run on %s, and %s on %s. %s If it "
		   "scaled, the run on %s would end %s (%.0f%%) sooner.",
		   name_of(judge, cost), say_time(judge, excess.smallest), judge->smallest,
		   say_time(judge, excess.largest), judge->largest, reason, judge->largest,
		   say_time(judge, saving),
		   100 * saving / (double)judge->scaling->largest->elapsed);
}

static int costliest_first(const void *left, const void *right, void *scaling)
{
	double a = excess_of(scaling, *(struct cost *const *)left),
	       b = excess_of(scaling, *(struct cost *const *)right);

	return (a < b) - (a > b);
}

/* Time that no sample has put down to any function. */
static bool is_unplaced(const struct cost *cost)
{
	return cost->kind == COST_FUNCTION && (*cost->name == '(' || *cost->name == '[');
}

/* What scales better than it should makes up for some of the rest, so the savings stop at the loss.
 */
static void add_costs(struct judge *judge)
{
	const struct scaling *scaling = judge->scaling;
	double elapsed = (double)scaling->largest->elapsed;
	double loss = elapsed * (1 - scaling_efficiency(scaling, scaling->largest)), left = loss;
	g_autoptr(GPtrArray) costs = g_ptr_array_new();

	list_extend(costs, scaling->largest->costs);
	g_ptr_array_sort_with_data(costs, costliest_first, (void *)scaling);
	for (guint i = 0; i < costs->len; i++) {
		double saving = MIN(excess_of(scaling, costs->pdata[i]), left);

		if (saving < LEAST_SHARE * elapsed)
			return;
		if (is_unplaced(costs->pdata[i]) && saving < loss / 2)
			continue;
		add_cost(judge, costs->pdata[i], saving);
		left -= saving;
	}
}

static void add_wait(struct judge *judge, const struct cost *wait)
{
	struct excess excess = scaling_excess(judge->scaling, wait);
	const struct digest *largest = judge->scaling->largest;

	if (excess.largest - excess.ideal >= LEAST_WAITING_SHARE * (double)largest->elapsed)
		finder_add(
			&judge->finder,
			(struct finding){ wait->wait_key, wait->wait_title,
					  "Waiting follows from work elsewhere: the report of that "
					  "run names its cause.",
					  wait->site,
					  .time = (uint64_t)((excess.largest - excess.ideal) *
							     largest->workers.count) },
			"The waiting in %s does not scale: for each, it is %s on %s, and %s on %s.",
			finder_site(&judge->finder, wait->site), say_time(judge, excess.smallest),
			judge->smallest, say_time(judge, excess.largest), judge->largest);
}

static void add_startup(struct judge *judge)
{
	const struct digest *smallest = scaling_smallest(judge->scaling),
			    *largest = judge->scaling->largest;
	double before = (double)smallest->whole - (double)smallest->elapsed,
	       after = (double)largest->whole - (double)largest->elapsed;

	if (largest->ranks && after - before >= LEAST_WAITING_SHARE * (double)largest->whole)
		finder_add(&judge->finder,
			   (struct finding){ "mpi_startup", "MPI start-up",
					     "A longer run would spend a smaller share here.",
					     "MPI_Init", .class = FINDING_WORK },
			   "To start and end MPI takes %s on %s, and %s on %s. The speed-up leaves "
			   "that out.",
			   say_time(judge, MAX(before, 0)), judge->smallest, say_time(judge, after),
			   judge->largest);
}

static void add_crowding(struct judge *judge, const struct digest *run)
{
	finder_add(&judge->finder,
		   (struct finding){ "too_few_cores", "Too few cores",
				     "Run it again with a core for each.", run->path,
				     .class = FINDING_WORK },
		   "In %s, %s. Its times say nothing of how the program scales, so no finding "
		   "rests on it.",
		   run->path, run->crowding);
}

GArray *scaling_findings(const struct scaling *scaling)
{
	GArray *findings = finding_list_new();
	struct results results = parts_results(&scaling->analysis->parts);
	g_autofree char *smallest = scaling_name_size(scaling_smallest(scaling)),
			*largest = scaling_name_size(scaling->largest);
	struct judge judge = { scaling, finder_begin(&results, findings), smallest, largest };

	for (guint i = 0; i < scaling->runs->len; i++)
		if (((const struct digest *)scaling->runs->pdata[i])->crowding)
			add_crowding(&judge, scaling->runs->pdata[i]);
	if (scaling_can_judge(scaling)) {
		add_costs(&judge);
		for (guint i = 0; scaling_efficiency(scaling, scaling->largest) < 1 - LEAST_SHARE &&
				  i < scaling->largest->waits->len;
		     i++)
			add_wait(&judge, scaling->largest->waits->pdata[i]);
		add_startup(&judge);
	}
	finder_end(&judge.finder);
	finding_list_sort(findings);
	return findings;
}

static const char *weakest_factor(const struct scaling *scaling)
{
	const struct digest *smallest = scaling_smallest(scaling), *run = scaling->largest;
	const struct {
		double kept;
		const char *words;
	} factors[] = {
		{ run->load_balance / smallest->load_balance, ", mostly through load imbalance" },
		{ run->serialisation / smallest->serialisation, ", mostly through serialisation" },
		{ run->transfer / smallest->transfer, ", mostly through transfers" },
		{ scaling_of_computation(scaling, run), ", mostly through growth of computation" },
	};
	size_t least = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(factors); i++)
		if (factors[i].kept < factors[least].kept)
			least = i;
	return isnan(factors[least].kept) ? "" : factors[least].words;
}

char *scaling_verdict(const struct scaling *scaling)
{
	if (!scaling_can_judge(scaling))
		return g_strdup("there were too few cores to tell");

	g_autofree char *smallest = scaling_name_size(scaling_smallest(scaling)),
			*largest = scaling_name_size(scaling->largest);
	double efficiency = scaling_efficiency(scaling, scaling->largest);
	if (efficiency >= GOOD_EFFICIENCY)
		return g_strdup_printf("it scales well from %s to %s, at %.0f%% efficiency",
				       smallest, largest, 100 * efficiency);
	return g_strdup_printf("from %s to %s its efficiency falls to %.0f%%%s", smallest, largest,
			       100 * efficiency, weakest_factor(scaling));
}
