#include "tools/analyse/waits/waits.h"

static guint hash_pair(const void *key)
{
	const struct wait_pair *pair = key;

	return ((g_direct_hash(pair->place) + pair->kind) * 65599 + pair->location) * 65599 +
	       pair->cause + pair->holder_node * 31;
}

static bool same_site(const struct wait_pair *a, const struct wait_pair *b)
{
	return a->kind == b->kind && a->place == b->place;
}

static gboolean same_pair(const void *left, const void *right)
{
	const struct wait_pair *a = left, *b = right;

	return same_site(a, b) && a->location == b->location && a->cause == b->cause &&
	       a->holder_node == b->holder_node;
}

struct waits *waits_new(struct run *run, const struct launches *launches, struct stretches *awaited)
{
	struct waits *waits = g_new0(struct waits, 1);

	waits->run = run;
	waits->launches = launches;
	waits->awaited = awaited;
	waits->pairs = g_ptr_array_new_with_free_func(g_free);
	waits->sites = g_array_new(FALSE, FALSE, sizeof(struct wait_site));
	waits->pair_set = g_hash_table_new(hash_pair, same_pair);
	waits->latest = g_new0(struct wait, run->trace->locations->len);
	waits->lag = g_new0(int64_t, run->trace->locations->len);
	return waits;
}

void waits_free(struct waits *waits)
{
	g_hash_table_unref(waits->pair_set);
	g_ptr_array_unref(waits->pairs);
	g_array_unref(waits->sites);
	g_free(waits->latest);
	g_free(waits->lag);
	g_free(waits);
}

static bool started_together(const struct waits *waits, uint32_t one, uint32_t other)
{
	const struct thread_summary *a = &waits->run->threads[one],
				    *b = &waits->run->threads[other];
	const uint32_t *launch = waits->launches->of_process;

	return a->started_mpi && b->started_mpi &&
	       launch[a->location->process->index] == launch[b->location->process->index];
}

/* How much later than `waiter` the `cause` still is, because of when each left MPI_Init. */
static int64_t startup_lead(const struct waits *waits, uint32_t waiter, uint32_t cause)
{
	const struct thread_summary *threads = waits->run->threads;

	return (int64_t)(threads[cause].work_begin - threads[waiter].work_begin) +
	       waits->lag[cause] - waits->lag[waiter];
}

/* Returns when the part of `wait` begins that the program is to blame for. */
static uint64_t skip_startup(struct waits *waits, const struct wait *wait)
{
	const struct thread_summary *cause = &waits->run->threads[wait->cause];
	struct moment moment = wait->moment;
	int64_t length = (int64_t)(moment.end - moment.begin);

	if (started_together(waits, moment.location, wait->cause)) {
		int64_t made_up = MIN(startup_lead(waits, moment.location, wait->cause), length);

		moment.begin += MAX(made_up, 0);
		waits->lag[moment.location] += made_up;
	}
	return cause->started_mpi ? CLAMP(cause->work_begin, moment.begin, moment.end)
				  : moment.begin;
}

void waits_add(struct waits *waits, const struct wait *wait)
{
	struct run *run = waits->run;
	struct thread_summary *thread = &run->threads[wait->moment.location];
	struct call_node *node = calltree_node(run->tree, wait->node);

	if (wait->moment.end <= wait->moment.begin)
		return;

	uint64_t blamed_from = skip_startup(waits, wait);
	struct moment moment = { selection_clamp(run->selection, blamed_from),
				 selection_clamp(run->selection, wait->moment.end),
				 wait->moment.location };
	uint64_t startup = selection_overlap(run->selection, wait->moment.begin, blamed_from);

	if (!thread->selected)
		return;
	waits->startup += startup;
	node->totals.waiting += startup;
	if (moment.end <= moment.begin)
		return;
	if (wait->moment.end - wait->moment.begin <=
	    wait_clock_doubt(run, moment.location, wait->cause)) {
		waits->doubtful++;
		return;
	}

	struct wait_pair wanted = { wait->kind, moment.location, wait->cause, node->place,
				    wait->kind == WAIT_GIL || wait->kind == WAIT_FOR_DEVICE
					    ? wait->cause_node
					    : 0 };
	struct wait_pair *pair = g_hash_table_lookup(waits->pair_set, &wanted);
	if (!pair) {
		pair = g_memdup(&wanted, sizeof(wanted));
		g_ptr_array_add(waits->pairs, pair);
		g_hash_table_add(waits->pair_set, pair);
	}

	uint64_t time = moment.end - moment.begin;
	pair->count++;
	pair->time += time;
	node->totals.waiting += time;
	thread->waiting += time;
	if (waits->awaited)
		stretches_add(waits->awaited,
			      (struct moment){ moment.begin, moment.end, wait->cause });
	if (moment_keep_longest(&pair->longest, moment)) {
		pair->cause_place = calltree_node(run->tree, wait->cause_node)->place;
		pair->object_name = wait->object_name;
		pair->object = wait->object;
	}
}

void waits_offer(struct waits *waits, const struct wait *wait)
{
	struct wait *latest = &waits->latest[wait->moment.location];

	if (latest->moment.begin != wait->moment.begin || latest->moment.end == 0) {
		waits_add(waits, latest);
		*latest = *wait;
	} else if (latest->kind == wait->kind ? wait->moment.end > latest->moment.end
					      : wait->kind == WAIT_LATE_SENDER) {
		*latest = *wait;
	}
}

/* ---- Summing up by site */

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int by_site_and_cause(const void *left, const void *right)
{
	const struct wait_pair *a = *(struct wait_pair *const *)left;
	const struct wait_pair *b = *(struct wait_pair *const *)right;

	if (a->kind != b->kind)
		return COMPARE(a->kind, b->kind);
	if (a->place != b->place)
		return COMPARE(a->place->index, b->place->index);
	return a->cause != b->cause ? COMPARE(a->cause, b->cause) : COMPARE(b->time, a->time);
}

/* `pairs` are all those of one site, in order of cause. `waited` is zeroed room by location. */
static struct wait_site sum_site(struct wait_pair **pairs, guint count, uint64_t *waited)
{
	struct wait_site site = { .longest_waiter = pairs[0]->location };
	const struct wait_pair *first_of_cause = NULL;
	uint64_t cause_time = 0;

	for (guint i = 0; i < count; i++) {
		const struct wait_pair *pair = pairs[i];

		if (!first_of_cause || first_of_cause->cause != pair->cause) {
			first_of_cause = pair;
			cause_time = 0;
			site.causes++;
		}
		cause_time += pair->time;
		if (cause_time > site.cause_time) {
			site.cause_time = cause_time;
			site.worst = first_of_cause;
		}
		site.waiters += waited[pair->location] == 0;
		waited[pair->location] += pair->time;
		if (waited[pair->location] > waited[site.longest_waiter])
			site.longest_waiter = pair->location;
		site.count += pair->count;
		site.time += pair->time;
		moment_keep_longest(&site.longest, pair->longest);
	}
	for (guint i = 0; i < count; i++)
		waited[pairs[i]->location] = 0;
	return site;
}

void waits_finish(struct waits *waits)
{
	guint locations = waits->run->trace->locations->len;
	g_autofree uint64_t *waited = g_new0(uint64_t, locations);

	for (guint i = 0; i < locations; i++)
		waits_add(waits, &waits->latest[i]);
	g_ptr_array_sort(waits->pairs, by_site_and_cause);

	struct wait_pair **pairs = (struct wait_pair **)waits->pairs->pdata;
	for (guint first = 0, end = 0; first < waits->pairs->len; first = end) {
		while (end < waits->pairs->len && same_site(pairs[first], pairs[end]))
			end++;

		struct wait_site site = sum_site(pairs + first, end - first, waited);
		g_array_append_val(waits->sites, site);
	}
}
