#include "tools/report/comparison.h"

#include <math.h>

/* Whatever has one name in both runs. `time` is what bears on the elapsed time. */
struct entry {
	char *name;
	uint64_t time[SIDES], total[SIDES], count[SIDES];
};

struct tally {
	GHashTable *by_name;
	GPtrArray *entries;
	enum side side;
	double workers;
};

/* `longest` is the most that one thread has of the total, or 0 to go by the mean. */
static void tally_add(struct tally *tally, const char *name, uint64_t total, uint64_t longest,
		      uint64_t count)
{
	struct entry *entry = g_hash_table_lookup(tally->by_name, name);

	if (!total && !count)
		return;
	if (!entry) {
		entry = g_new0(struct entry, 1);
		entry->name = g_strdup(name);
		g_hash_table_insert(tally->by_name, entry->name, entry);
		g_ptr_array_add(tally->entries, entry);
	}
	entry->time[tally->side] += MAX(longest, (uint64_t)llround((double)total / tally->workers));
	entry->total[tally->side] += total;
	entry->count[tally->side] += count;
}

static void tally_activities(struct tally *tally, const struct analysis *analysis)
{
	static const char *const names[ACTIVITY_COUNT] = {
		"own code", "MPI",         "thread and process calls", "I/O", "asleep", "GPU calls",
		"other",    "not recorded"
	};

	for (guint i = 0; i < analysis->parts.run->trace->locations->len; i++) {
		const struct thread_summary *thread = &analysis->parts.run->threads[i];

		for (int activity = 0;
		     thread->selected && !thread->is_helper && activity < ACTIVITY_COUNT;
		     activity++)
			tally_add(tally, names[activity], thread->spent[activity], 0, 0);
		if (thread_is_working(thread))
			tally_add(tally, "idle", thread->idle, 0, 0);
	}
}

/* By name alone, since lines move between two versions of a program. */
static void tally_regions(struct tally *tally, const struct parts *parts)
{
	const GPtrArray *regions = parts->run->trace->regions;

	for (guint i = 0; i < regions->len; i++) {
		const struct region_profile *profile = &parts->profile->regions[i];

		tally_add(tally, ((const struct region *)regions->pdata[i])->name,
			  profile->exclusive, profile->over_threads.most, profile->calls);
	}
}

static void tally_waits(struct tally *tally, const GPtrArray *waits)
{
	for (guint i = 0; i < waits->len; i++) {
		const struct cost *wait = waits->pdata[i];

		tally_add(tally, wait->name, wait->total, 0, wait->count);
	}
}

#define TIME_COLUMNS                                                                              \
	{ "before_seconds", "before", CELL_SECONDS }, { "after_seconds", "after", CELL_SECONDS }, \
		{ "change_seconds", "change", CELL_SECONDS_CHANGE },                              \
	{                                                                                         \
		"change", "relative", CELL_SHARE_CHANGE                                           \
	}

static void add_times(struct table *table, uint64_t before, uint64_t after)
{
	table_time(table, before);
	table_time(table, after);
	table_number(table, ((double)after - (double)before) / NANOSECONDS_PER_SECOND);
	table_number(table, ((double)after - (double)before) / (double)before);
	table_text(table, after == before ? "same" : after > before ? "slower" : "faster");
}

static const struct table_kind elapsed_table = {
	.name = "summary",
	.title = "Elapsed time",
	.columns =
		(const struct column[]){
			{ "before_trace", "first trace", CELL_TEXT },
			{ "after_trace", "second trace", CELL_TEXT },
			TIME_COLUMNS,
			{ "verdict", "the second is", CELL_TEXT },
			{ "before_threads", "working threads before", CELL_COUNT },
			{ "after_threads", "working threads after", CELL_COUNT },
			{ "before_crowding", "too few cores in the first", CELL_TEXT },
			{ "after_crowding", "too few cores in the second", CELL_TEXT },
			{ 0 },
		},
	.layout = LAYOUT_RECORD,
};

static const struct column entry_columns[] = {
	{ "name", "name", CELL_TEXT },
	TIME_COLUMNS,
	{ "verdict", "verdict", CELL_TEXT },
	{ "before_calls", "calls before", CELL_COUNT },
	{ "after_calls", "calls after", CELL_COUNT },
	{ "before_total_seconds", NULL, CELL_SECONDS },
	{ "after_total_seconds", NULL, CELL_SECONDS },
	{ 0 },
};

static const struct table_kind activity_changes = {
	.name = "activities",
	.title = "Time by activity",
	.explanation = "The mean over ranks and threads.",
	.columns = entry_columns,
	.order = "change_seconds",
	.is_short = true,
};

static const struct table_kind region_changes = {
	.name = "regions",
	.title = "Regions",
	.explanation = "Exclusive time on the rank or thread that has most of it, the largest "
		       "change first.",
	.columns = entry_columns,
	.order = "change_seconds",
};

static const struct table_kind wait_changes = {
	.name = "waits",
	.title = "Waiting",
	.explanation = "The mean over ranks and threads.",
	.columns = entry_columns,
	.order = "change_seconds",
};

static const struct table_kind efficiency_changes = {
	.name = "efficiency",
	.title = "Efficiency",
	.explanation = "The parallel efficiency is the product of the other three.",
	.columns =
		(const struct column[]){
			{ "name", "name", CELL_TEXT },
			{ "before", "before", CELL_SHARE },
			{ "after", "after", CELL_SHARE },
			{ "change", "change", CELL_SHARE_CHANGE },
			{ 0 },
		},
	.is_short = true,
};

const struct table_kind *const comparisons[] = { &elapsed_table,    &efficiency_changes,
						 &activity_changes, &region_changes,
						 &wait_changes,     NULL };

static void add_entry(struct table *table, const struct entry *entry)
{
	table_text(table, entry->name);
	add_times(table, entry->time[BEFORE], entry->time[AFTER]);
	for (int side = 0; side < SIDES; side++) {
		if (entry->count[BEFORE] || entry->count[AFTER])
			table_count(table, entry->count[side]);
		else
			table_empty(table, 1);
	}
	table_time(table, entry->total[BEFORE]);
	table_time(table, entry->total[AFTER]);
}

static uint64_t elapsed(const struct analysis *analysis)
{
	return analysis->parts.run->end - analysis->parts.run->begin;
}

static void fill_entries(struct table *table, const struct comparison *comparison)
{
	g_autoptr(GHashTable) by_name =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autoptr(GPtrArray) entries = g_ptr_array_new();

	for (enum side side = BEFORE; side < SIDES; side++) {
		const struct digest *digest = comparison->digests[side];
		struct tally tally = { by_name, entries, side, digest->workers.count };

		if (table->kind == &activity_changes)
			tally_activities(&tally, comparison->analyses[side]);
		else if (table->kind == &region_changes)
			tally_regions(&tally, &comparison->analyses[side]->parts);
		else
			tally_waits(&tally, digest->waits);
	}
	for (guint i = 0; i < entries->len; i++)
		add_entry(table, entries->pdata[i]);
}

static void add_efficiency(struct table *table, const char *name, double before, double after)
{
	table_text(table, name);
	table_number(table, before);
	table_number(table, after);
	table_number(table, after - before);
}

void comparison_fill(struct table *table, const struct comparison *comparison)
{
	const struct digest *before = comparison->digests[BEFORE],
			    *after = comparison->digests[AFTER];

	if (table->kind == &elapsed_table) {
		table_text(table, before->path);
		table_text(table, after->path);
		add_times(table, before->whole, after->whole);
		table_count(table, before->workers.count);
		table_count(table, after->workers.count);
		table_text(table, before->crowding);
		table_text(table, after->crowding);
	} else if (table->kind == &efficiency_changes) {
		add_efficiency(table, "parallel", digest_parallel_efficiency(before),
			       digest_parallel_efficiency(after));
		add_efficiency(table, "load_balance", before->load_balance, after->load_balance);
		add_efficiency(table, "serialisation", before->serialisation, after->serialisation);
		add_efficiency(table, "transfer", before->transfer, after->transfer);
	} else {
		fill_entries(table, comparison);
	}
}

double comparison_percent_slower(const struct analysis *before, const struct analysis *after)
{
	return 100 * ((double)elapsed(after) - (double)elapsed(before)) /
	       (double)MAX(elapsed(before), 1);
}
