#include "tools/analyse/runs/digest.h"

#include "tools/analyse/causes/suspects.h"
#include "tools/analyse/profile/efficiency.h"

#include <math.h>
#include <string.h>

/* Of a run's time in functions. */
#define LEAST_COMMON_SHARE 0.1

enum {
	LEAST_TELLING_SAMPLES = 20
};

static void free_cost(void *data)
{
	struct cost *cost = data;

	g_free(cost->name);
	g_free(cost->site);
	g_free(cost);
}

/* Takes over the texts of `part`. */
static void add_cost(struct digest *digest, struct cost part)
{
	struct cost *cost = g_hash_table_lookup(digest->by_name, part.name);

	if (!cost) {
		cost = g_memdup(&part, sizeof part);
		g_ptr_array_add(part.kind == COST_WAIT ? digest->waits : digest->costs, cost);
		g_hash_table_insert(digest->by_name, cost->name, cost);
		return;
	}
	cost->total += part.total;
	cost->critical += part.critical;
	cost->count += part.count;
	cost->is_sampled |= part.is_sampled;
	g_free(part.name);
	g_free(part.site);
}

static char *function_at(const char *site)
{
	const char *line = g_strrstr(site, " at ");

	return g_strndup(site, line ? (size_t)(line - site) : strlen(site));
}

static struct cost name_work(const struct call_node *node)
{
	const struct call_node *function = suspects_function_of(node);

	if (function)
		return (struct cost){ g_strdup(function->region->name),
				      region_describe(function->region) };
	return (struct cost){ function_at(node->place->site), g_strdup(node->place->site) };
}

/* The mixes know best what each stretch of work consisted of. Returns the work on the critical
 * path. */
static uint64_t add_work(struct digest *digest, const struct run *run, const struct mixes *mixes)
{
	g_autofree struct {
		double total, critical;
	} *by_node = g_malloc0_n(run->tree->nodes->len, sizeof *by_node);
	double all = 0, preempted = 0, critical_preempted = 0;

	for (guint i = 0; i < mixes->portions->len; i++) {
		const struct portion *portion = mixes_portion(mixes, i);
		const struct mix *mix = mixes_at(mixes, portion->mix);

		by_node[portion->node->id].total +=
			(double)mix->total * (portion->share - portion->preempted);
		by_node[portion->node->id].critical +=
			(double)mix->critical * (portion->share - portion->preempted);
		preempted += (double)mix->total * portion->preempted;
		critical_preempted += (double)mix->critical * portion->preempted;
		all += (double)mix->critical * portion->share;
	}
	for (guint id = 0; id < run->tree->nodes->len; id++) {
		const struct call_node *node = calltree_node(run->tree, id);

		if (by_node[id].total < 1)
			continue;

		struct cost cost = name_work(node);
		cost.total = (uint64_t)by_node[id].total;
		cost.critical = (uint64_t)by_node[id].critical;
		cost.is_sampled = !node->region || node->region->paradigm == OTF2_PARADIGM_SAMPLING;
		add_cost(digest, cost);
	}
	add_cost(digest,
		 (struct cost){ g_strdup("(waiting for a CPU)"), g_strdup("the operating system"),
				COST_NO_CPU, .total = (uint64_t)preempted,
				(uint64_t)critical_preempted });
	return (uint64_t)all;
}

static void add_calls(struct digest *digest, const struct run *run)
{
	for (guint id = 1; id < run->tree->nodes->len; id++) {
		const struct call_node *node = calltree_node(run->tree, id), *call = node->owner;

		while (call->parent->activity == ACTIVITY_MPI)
			call = call->parent;

		enum call_kind kind = call->place->kind;
		if ((call->activity != ACTIVITY_MPI && call->activity != ACTIVITY_SYNC) ||
		    kind == CALL_MPI_INIT || kind == CALL_MPI_FINALIZE ||
		    kind == CALL_MPI_FILE_ALONE)
			continue;

		g_autofree char *caller = function_at(call->place->site);
		char *name = g_str_equal(caller, call->region->name)
				     ? g_strdup(caller)
				     : g_strdup_printf("%s in %s", call->region->name, caller);
		add_cost(digest,
			 (struct cost){ name, g_strdup(call->place->site), COST_CALL,
					.total = node->totals.exclusive -
						 MIN(node->totals.waiting, node->totals.exclusive),
					node->totals.critical });
	}
}

static void add_wait(struct digest *digest, enum wait_kind kind, const struct place *place,
		     uint64_t time, uint64_t count)
{
	g_autofree char *function = function_at(place->site);

	add_cost(digest, (struct cost){ g_strdup_printf("%s in %s", wait_kind_key(kind), function),
					g_strdup(place->site), COST_WAIT, wait_kind_key(kind),
					wait_kind_title(kind), time, .count = count });
}

static void add_waits(struct digest *digest, const struct parts *parts)
{
	for (guint i = 0; i < parts->waits->sites->len; i++) {
		const struct wait_site *site =
			&g_array_index(parts->waits->sites, struct wait_site, i);

		add_wait(digest, site->worst->kind, site->worst->place, site->time, site->count);
	}
	for (guint i = 0; i < parts->locks->conflicts->len; i++) {
		const struct lock_conflict *conflict = parts->locks->conflicts->pdata[i];

		add_wait(digest, WAIT_LOCK, conflict->place, conflict->time, conflict->count);
	}
}

/* The executable's name, and for Python the script's too. */
static char *program_of(const struct run *run)
{
	const GPtrArray *processes =
		run->trace->ranks->len ? run->trace->ranks : run->trace->processes;
	const struct process *process = processes->len ? processes->pdata[0] : NULL;

	/* Such as env or taskset. */
	for (guint i = 1; i < processes->len; i++)
		if (((const struct process *)processes->pdata[i])->is_exec &&
		    ((const struct process *)processes->pdata[i])->parent == process)
			process = processes->pdata[i];

	g_auto(GStrv) words =
		g_strsplit(process && *process->command ? process->command : " ", " ", -1);
	g_autofree char *name = *words[0] ? g_path_get_basename(words[0]) : g_strdup("");
	for (char **word = words + 1; *word && g_str_has_prefix(name, "python"); word++)
		if (g_str_has_suffix(*word, ".py"))
			return g_path_get_basename(*word);
	return g_steal_pointer(&name);
}

static char *describe_crowding(const struct run *run, uint32_t workers)
{
	uint32_t cpus = crowding_count_cpus(run);

	if (cpus && workers > cpus)
		return g_strdup_printf("%u %s shared %u core%s", workers,
				       workers == run->ranks ? "ranks" : "threads", cpus,
				       cpus == 1 ? "" : "s");
	return crowding_describe(run);
}

/* With transfers that take no time, the run would be as long as the work on its critical path. */
static void split_efficiency(struct digest *digest, uint64_t critical_work)
{
	double elapsed = (double)digest->elapsed, most = MIN((double)digest->workers.most, elapsed);
	double ideal = CLAMP((double)critical_work, most, elapsed);

	digest->load_balance =
		MIN((double)digest->workers.useful / digest->workers.count / most, 1);
	digest->serialisation = most / ideal;
	digest->transfer = ideal / elapsed;
}

struct digest *digest_new(const struct analysis *analysis)
{
	const struct run *run = analysis->parts.run;
	struct efficiency efficiency =
		efficiency_of(run, analysis->launches, EFFICIENCY_OF_THREADS);
	struct digest digest = {
		.path = g_strdup(run->trace->path),
		.program = program_of(run),
		.ranks = run->ranks,
		.workers = workers_of(analysis),
		.whole = run->end - run->begin,
		.elapsed = MAX(efficiency.elapsed, 1),
		.sample_period = run->trace->sample_period,
		.load_balance = NAN,
		.serialisation = NAN,
		.transfer = NAN,
		.costs = g_ptr_array_new_with_free_func(free_cost),
		.waits = g_ptr_array_new_with_free_func(free_cost),
		.by_name = g_hash_table_new(g_str_hash, g_str_equal),
	};
	uint64_t critical_work = add_work(&digest, run, analysis->parts.mixes);

	add_calls(&digest, run);
	add_waits(&digest, &analysis->parts);
	digest.crowding = describe_crowding(run, digest.workers.count);
	if (!isnan(efficiency.parallel) && !launches_are_apart(analysis->launches, run))
		split_efficiency(&digest, critical_work);
	return g_memdup(&digest, sizeof digest);
}

void digest_free(struct digest *digest)
{
	if (!digest)
		return;
	g_hash_table_unref(digest->by_name);
	g_ptr_array_unref(digest->costs);
	g_ptr_array_unref(digest->waits);
	g_free(digest->path);
	g_free(digest->program);
	g_free(digest->crowding);
	g_free(digest);
}

const struct cost *digest_find(const struct digest *digest, const struct cost *like)
{
	static const struct cost none;

	return g_hash_table_lookup(digest->by_name, like->name) ?: &none;
}

/* Some programs are built for each size, and named for it. */
static bool differ_only_in_digits(const char *one, const char *other)
{
	static const char digits[] = "0123456789";

	for (;; one++, other++) {
		one += strspn(one, digits);
		other += strspn(other, digits);
		if (*one != *other || !*one)
			return *one == *other;
	}
}

/* Whether `one` spends next to all its time in functions that `other` lacks. */
static bool is_foreign_to(const struct digest *one, const struct digest *other)
{
	uint64_t all = 0, common = 0;

	for (guint i = 0; i < one->costs->len; i++) {
		const struct cost *cost = one->costs->pdata[i];

		if (cost->kind != COST_FUNCTION || *cost->name == '(')
			continue;
		all += cost->total;
		common += digest_find(other, cost)->name ? cost->total : 0;
	}
	return all > LEAST_TELLING_SAMPLES * one->sample_period &&
	       (double)common < LEAST_COMMON_SHARE * (double)all;
}

bool digests_are_of_one_program(const struct digest *one, const struct digest *other)
{
	if (*one->program && *other->program &&
	    !differ_only_in_digits(one->program, other->program))
		return false;
	return !is_foreign_to(one, other) || !is_foreign_to(other, one);
}
