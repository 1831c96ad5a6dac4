/* Tables of wait states and locks. */
#include "tools/report/catalogue.h"

#include "tools/analyse/causes/lateness.h"
#include "tools/analyse/waits/locks.h"
#include "tools/analyse/waits/waits.h"
#include "tools/base/collections.h"

/* Three cells: its label, its rank and its number within the rank. */
static void add_thread(struct table *table, const struct analysis *analysis, uint32_t index)
{
	const struct location *location = run_location(analysis->parts.run, index);

	table_take_text(table, run_thread_label(analysis->parts.run, index));
	catalogue_rank(table, analysis, location->process);
	table_count(table, location->thread);
}

static void fill_wait_sites(struct table *table, const struct analysis *analysis)
{
	for (guint i = 0; i < analysis->parts.waits->sites->len; i++) {
		const struct wait_site *site =
			&g_array_index(analysis->parts.waits->sites, struct wait_site, i);

		table_text(table, wait_kind_key(site->worst->kind));
		table_time(table, site->time);
		table_count(table, site->count);
		add_thread(table, analysis, site->worst->cause);
		table_number(table, (double)site->cause_time / (double)site->time);
		table_text(table, site->worst->place->region->name);
		table_text(table, site->worst->place->site);
		table_text(table,
			   site->worst->kind == WAIT_FOR_DEVICE ? site->worst->object_name : NULL);
	}
}

const struct table_kind wait_sites_table = {
	.name = "wait_sites",
	.title = "Wait states by call site",
	.explanation = "The main cause is whoever the most time was spent waiting for; blame is "
		       "its part of that time.",
	.columns =
		(const struct column[]){
			{ "kind", "kind", CELL_TEXT },
			{ "seconds", "time", CELL_SECONDS },
			{ "count", "waits", CELL_COUNT },
			{ NULL, "main cause", CELL_TEXT },
			{ "cause_rank", NULL, CELL_INTEGER },
			{ "cause_thread", NULL, CELL_INTEGER },
			{ "cause_share", "blame", CELL_SHARE },
			{ "call", "call", CELL_TEXT },
			{ "site", "site", CELL_TEXT },
			{ "device_work", "mostly for", CELL_TEXT },
			{ 0 },
		},
	.fill = fill_wait_sites,
	.order = "seconds",
};

static void fill_waits(struct table *table, const struct analysis *analysis)
{
	for (guint i = 0; i < analysis->parts.waits->pairs->len; i++) {
		const struct wait_pair *pair = analysis->parts.waits->pairs->pdata[i];

		table_text(table, wait_kind_key(pair->kind));
		add_thread(table, analysis, pair->location);
		add_thread(table, analysis, pair->cause);
		table_time(table, pair->time);
		table_count(table, pair->count);
		table_text(table, pair->place->region->name);
		table_text(table, pair->place->site);
		table_text(table, pair->cause_place->site);
		if (pair->object_name || !pair->object)
			table_text(table, pair->object_name);
		else
			table_take_text(table, g_strdup_printf("0x%" G_GINT64_MODIFIER "x",
							       pair->object & ~OBJECT_SHARED_BIT));
	}
}

const struct table_kind waits_table = {
	.name = "waits",
	.title = "Who waited for whom",
	.columns =
		(const struct column[]){
			{ "kind", "kind", CELL_TEXT },
			{ NULL, "waiter", CELL_TEXT },
			{ "rank", NULL, CELL_INTEGER },
			{ "thread", NULL, CELL_INTEGER },
			{ NULL, "cause", CELL_TEXT },
			{ "cause_rank", NULL, CELL_INTEGER },
			{ "cause_thread", NULL, CELL_INTEGER },
			{ "seconds", "time", CELL_SECONDS },
			{ "count", "waits", CELL_COUNT },
			{ "call", "call", CELL_TEXT },
			{ "site", "site", CELL_TEXT },
			{ "cause_site", "cause's site", CELL_TEXT },
			{ "object", "on", CELL_TEXT },
			{ 0 },
		},
	.fill = fill_waits,
	.order = "seconds",
	.is_detail = true,
};

static void fill_late_work(struct table *table, const struct analysis *analysis)
{
	const struct lateness *lateness = analysis->parts.lateness;

	for (guint i = 0; lateness && i < lateness->work->len; i++) {
		const struct late_work *work = lateness->work->pdata[i];

		add_thread(table, analysis, work->location);
		table_time(table, work->time);
		table_number(table, (double)work->time / (double)lateness->awaited[work->location]);
		table_text(table, work->place->region ? work->place->region->name : NULL);
		table_text(table, work->place->site);
	}
}

const struct table_kind late_work_table = {
	.name = "late_work",
	.title = "What the late ranks were doing",
	.explanation = "While at least one other waited for them. The share is of all that time, "
		       "for that rank or thread.",
	.columns =
		(const struct column[]){
			{ NULL, "late", CELL_TEXT },
			{ "rank", NULL, CELL_INTEGER },
			{ "thread", NULL, CELL_INTEGER },
			{ "seconds", "time", CELL_SECONDS },
			{ "share", "share", CELL_SHARE },
			{ "region", "in", CELL_TEXT },
			{ "site", "site", CELL_TEXT },
			{ 0 },
		},
	.fill = fill_late_work,
	.order = "seconds",
};

/* The order among locks that nobody waited for. */
static int busiest_first(const void *left, const void *right)
{
	const struct lock *a = *(struct lock *const *)left, *b = *(struct lock *const *)right;

	return (a->holding < b->holding) - (a->holding > b->holding);
}

static void fill_locks(struct table *table, const struct analysis *analysis)
{
	g_autoptr(GPtrArray) locks = g_ptr_array_new();

	list_extend(locks, analysis->parts.locks->all);
	g_ptr_array_sort(locks, busiest_first);
	for (guint i = 0; i < locks->len; i++) {
		const struct lock *lock = locks->pdata[i];

		if (!lock->acquisitions && !lock->waiting && !lock->holding)
			continue;
		table_take_text(table, lock_name(lock));
		table_text(table, analysis->parts.run->trace->processes->len > 1
					  ? lock->process->label
					  : NULL);
		catalogue_rank(table, analysis, lock->process);
		table_count(table, lock->acquisitions);
		table_count(table, lock->contended);
		table_time(table, lock->waiting);
		table_time(table, lock->holding);
	}
}

const struct table_kind locks_table = {
	.name = "locks",
	.title = "Locks",
	.columns =
		(const struct column[]){
			{ "name", "lock", CELL_TEXT },
			{ NULL, "process", CELL_TEXT },
			{ "rank", NULL, CELL_INTEGER },
			{ "acquisitions", "taken", CELL_COUNT },
			{ "contended", "contended", CELL_COUNT },
			{ "wait_seconds", "waited for", CELL_SECONDS },
			{ "hold_seconds", "held", CELL_SECONDS },
			{ 0 },
		},
	.fill = fill_locks,
	.order = "wait_seconds",
};

static void fill_lock_waits(struct table *table, const struct analysis *analysis)
{
	for (guint i = 0; i < analysis->parts.locks->conflicts->len; i++) {
		const struct lock_conflict *conflict = analysis->parts.locks->conflicts->pdata[i];

		table_take_text(table, lock_name(conflict->lock));
		table_time(table, conflict->time);
		table_count(table, conflict->count);
		table_text(table, conflict->place->site);
		if (!conflict->holder_place) {
			table_empty(table, 4);
			continue;
		}
		add_thread(table, analysis, conflict->holder);
		table_text(table, conflict->holder_place->site);
	}
}

const struct table_kind lock_waits_table = {
	.name = "lock_waits",
	.title = "Who held the locks that others waited for",
	.columns =
		(const struct column[]){
			{ "name", "lock", CELL_TEXT },
			{ "seconds", "time", CELL_SECONDS },
			{ "count", "waits", CELL_COUNT },
			{ "site", "waited in", CELL_TEXT },
			{ NULL, "holder", CELL_TEXT },
			{ "holder_rank", NULL, CELL_INTEGER },
			{ "holder_thread", NULL, CELL_INTEGER },
			{ "holder_site", "taken in", CELL_TEXT },
			{ 0 },
		},
	.fill = fill_lock_waits,
	.order = "seconds",
};
