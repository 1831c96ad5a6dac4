#include "tools/report/comparison.h"

#include "tools/analyse/profile/profile.h"
#include "tools/analyse/waits/locks.h"
#include "tools/analyse/waits/waits.h"

#include <string.h>

enum side {
	BEFORE,
	AFTER,
	SIDES
};

/* Whatever has one name in both runs. */
struct entry {
	char *name;
	uint64_t time[SIDES], count[SIDES];
};

struct tally {
	GHashTable *by_name;
	GPtrArray *entries;
	enum side side;
};

static void tally_add(struct tally *tally, const char *name, uint64_t time, uint64_t count)
{
	struct entry *entry = g_hash_table_lookup(tally->by_name, name);

	if (!time && !count)
		return;
	if (!entry) {
		entry = g_new0(struct entry, 1);
		entry->name = g_strdup(name);
		g_hash_table_insert(tally->by_name, entry->name, entry);
		g_ptr_array_add(tally->entries, entry);
	}
	entry->time[tally->side] += time;
	entry->count[tally->side] += count;
}

static void tally_activities(struct tally *tally, const struct analysis *analysis)
{
	static const char *const names[ACTIVITY_COUNT] = {
		"own code", "MPI",         "thread and process calls", "I/O", "asleep",
		"other",    "not recorded"
	};

	for (guint i = 0; i < analysis->parts.run->trace->locations->len; i++) {
		const struct thread_summary *thread = &analysis->parts.run->threads[i];

		for (int activity = 0;
		     thread->selected && !thread->is_helper && activity < ACTIVITY_COUNT;
		     activity++)
			tally_add(tally, names[activity], thread->spent[activity], 0);
		if (thread_is_working(thread))
			tally_add(tally, "idle", thread->idle, 0);
	}
}

/* By name alone, since lines move between two versions of a program. */
static void tally_regions(struct tally *tally, const struct analysis *analysis)
{
	for (guint i = 0; i < analysis->parts.run->trace->regions->len; i++)
		tally_add(tally,
			  ((const struct region *)analysis->parts.run->trace->regions->pdata[i])
				  ->name,
			  analysis->parts.profile->regions[i].exclusive,
			  analysis->parts.profile->regions[i].calls);
}

static void tally_wait(struct tally *tally, const char *kind, const struct place *place,
		       uint64_t time, uint64_t count)
{
	const char *line = g_strrstr(place->site, " at ");
	g_autofree char *name = g_strdup_printf(
		"%s in %.*s", kind,
		(int)(line ? (size_t)(line - place->site) : strlen(place->site)), place->site);

	tally_add(tally, name, time, count);
}

static void tally_waits(struct tally *tally, const struct analysis *analysis)
{
	for (guint i = 0; i < analysis->parts.waits->sites->len; i++) {
		const struct wait_site *site =
			&g_array_index(analysis->parts.waits->sites, struct wait_site, i);

		tally_wait(tally, wait_kind_key(site->worst->kind), site->worst->place, site->time,
			   site->count);
	}
	for (guint i = 0; i < analysis->parts.locks->conflicts->len; i++) {
		const struct lock_conflict *conflict = analysis->parts.locks->conflicts->pdata[i];

		tally_wait(tally, "lock_contention", conflict->place, conflict->time,
			   conflict->count);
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
	{ 0 },
};

static const struct table_kind activity_changes = {
	.name = "activities",
	.title = "Time by activity",
	.explanation = "Summed over ranks and threads.",
	.columns = entry_columns,
	.order = "change_seconds",
	.is_short = true,
};

static const struct table_kind region_changes = {
	.name = "regions",
	.title = "Regions",
	.explanation = "Exclusive time, the largest change first.",
	.columns = entry_columns,
	.order = "change_seconds",
};

static const struct table_kind wait_changes = {
	.name = "waits",
	.title = "Waiting",
	.columns = entry_columns,
	.order = "change_seconds",
};

const struct table_kind *const comparisons[] = { &elapsed_table, &activity_changes, &region_changes,
						 &wait_changes, NULL };

static void add_entry(struct table *table, const struct entry *entry)
{
	table_text(table, entry->name);
	add_times(table, entry->time[BEFORE], entry->time[AFTER]);
	if (!entry->count[BEFORE] && !entry->count[AFTER]) {
		table_empty(table, SIDES);
		return;
	}
	table_count(table, entry->count[BEFORE]);
	table_count(table, entry->count[AFTER]);
}

static uint64_t elapsed(const struct analysis *analysis)
{
	return analysis->parts.run->end - analysis->parts.run->begin;
}

static void tally_run(struct tally *tally, const struct table_kind *kind,
		      const struct analysis *analysis)
{
	if (kind == &activity_changes)
		tally_activities(tally, analysis);
	else if (kind == &region_changes)
		tally_regions(tally, analysis);
	else
		tally_waits(tally, analysis);
}

void comparison_fill(struct table *table, const struct analysis *before,
		     const struct analysis *after)
{
	if (table->kind == &elapsed_table) {
		table_text(table, before->parts.run->trace->path);
		table_text(table, after->parts.run->trace->path);
		add_times(table, elapsed(before), elapsed(after));
		return;
	}

	g_autoptr(GHashTable) by_name =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autoptr(GPtrArray) entries = g_ptr_array_new();
	tally_run(&(struct tally){ by_name, entries, BEFORE }, table->kind, before);
	tally_run(&(struct tally){ by_name, entries, AFTER }, table->kind, after);
	for (guint i = 0; i < entries->len; i++)
		add_entry(table, entries->pdata[i]);
}

double comparison_percent_slower(const struct analysis *before, const struct analysis *after)
{
	return 100 * ((double)elapsed(after) - (double)elapsed(before)) /
	       (double)MAX(elapsed(before), 1);
}
