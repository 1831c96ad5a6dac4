#include "tools/analyse/profile/crowding.h"

#include "tools/base/text.h"

#include <math.h>
#include <stdlib.h>

/* Threads are crowded once this many for each of their CPUs want to run, on average. */
#define LEAST_CROWDING 1.25

enum {
	SHORTEST_CROWDING = 50000000, /* Below this, there are too few samples to tell. */
	MOST_RANGES = 4,
};

/* The threads of one host that have the same CPUs. */
struct crowd {
	const char *host;
	uint32_t cpu_set, cpu_count;
	uint64_t runnable, begin, end;
	GArray *ranks; /* uint32_t */
};

static uint32_t count_cpus(const char *list)
{
	uint32_t count = 0;

	for (char *end; g_ascii_isdigit(*list); list = end + (*end == ',')) {
		unsigned long first = strtoul(list, &end, 10);

		count += *end == '-' ? strtoul(end + 1, &end, 10) - first + 1 : 1;
	}
	return count;
}

void crowding_add(struct crowding *crowding, struct run *run, const struct event *event)
{
	struct thread_summary *thread = &run->threads[event->location->index];
	uint64_t since = crowding->location == event->location ? crowding->latest : thread->begin;

	*crowding = (struct crowding){ event->location, event->time };
	if (event->sample.cpus) {
		thread->cpu_set = g_str_hash(event->sample.cpus);
		thread->cpu_count = count_cpus(event->sample.cpus);
	}
	if (event->sample.cpu_time == UNKNOWN || event->time < thread->work_begin)
		return;
	/* If it slept meanwhile, only its time on a CPU is known. */
	if (event->sample.state & STATE_SLEPT)
		since = event->time - MIN(event->sample.cpu_time, event->time - since);
	if (thread->work_begin > since)
		thread->runnable = 0;
	thread->runnable +=
		selection_overlap(run->selection, MAX(since, thread->work_begin), event->time);
}

static guint hash_crowd(const void *key)
{
	const struct crowd *crowd = key;

	return g_str_hash(crowd->host) + crowd->cpu_set;
}

static gboolean same_crowd(const void *left, const void *right)
{
	const struct crowd *a = left, *b = right;

	return a->cpu_set == b->cpu_set && g_str_equal(a->host, b->host);
}

static void free_crowd(void *crowd)
{
	g_array_unref(((struct crowd *)crowd)->ranks);
	g_free(crowd);
}

static const struct crowd *join_crowd(GHashTable *crowds, const struct run *run,
				      const struct thread_summary *thread)
{
	const struct process *process = thread->location->process;
	struct crowd wanted = { process->host, thread->cpu_set, thread->cpu_count,
				.begin = UINT64_MAX };
	struct crowd *crowd = g_hash_table_lookup(crowds, &wanted);

	if (!crowd) {
		wanted.ranks = g_array_new(FALSE, FALSE, sizeof(uint32_t));
		g_hash_table_add(crowds, crowd = g_memdup(&wanted, sizeof wanted));
	}
	crowd->runnable += thread->runnable;
	crowd->begin = MIN(crowd->begin, selection_clamp(run->selection, thread->work_begin));
	crowd->end = MAX(crowd->end, selection_clamp(run->selection, thread->work_end));
	if (thread_is_rank(thread))
		g_array_append_val(crowd->ranks, process->rank);
	return crowd;
}

static double busy_threads(const struct crowd *crowd)
{
	return crowd->end < crowd->begin + SHORTEST_CROWDING
		       ? 0
		       : (double)crowd->runnable / (double)(crowd->end - crowd->begin);
}

static double crowding_of(const struct crowd *crowd)
{
	return crowd ? busy_threads(crowd) / crowd->cpu_count : 0;
}

/* A thread without samples may be bound to a core that no other has. */
static bool may_have_own_cpu(const struct run *run, const struct thread_summary *thread)
{
	const struct location *main_thread = thread->location->process->locations->pdata[0];

	return thread_is_rank(thread) || run->threads[main_thread->index].cpu_count == 1;
}

uint32_t crowding_count_cpus(const struct run *run)
{
	g_autoptr(GHashTable) crowds =
		g_hash_table_new_full(hash_crowd, same_crowd, free_crowd, NULL);
	uint32_t known = 0, possible = 0;

	for (guint i = 0; i < run->trace->locations->len; i++) {
		const struct thread_summary *thread = &run->threads[i];
		guint before = g_hash_table_size(crowds);

		if (!thread_is_working(thread))
			continue;
		if (thread->cpu_count)
			join_crowd(crowds, run, thread);
		else
			possible += may_have_own_cpu(run, thread);
		known += g_hash_table_size(crowds) > before ? thread->cpu_count : 0;
	}
	return known ? known + possible : 0;
}

char *crowding_describe(const struct run *run)
{
	g_autoptr(GHashTable) crowds =
		g_hash_table_new_full(hash_crowd, same_crowd, free_crowd, NULL);
	g_autoptr(GPtrArray) joined = g_ptr_array_new();
	const struct crowd *worst = NULL;

	for (guint i = 0; i < run->trace->locations->len; i++)
		if (thread_is_working(&run->threads[i]) && run->threads[i].cpu_count)
			g_ptr_array_add(joined, (void *)join_crowd(crowds, run, &run->threads[i]));
	for (guint i = 0; i < joined->len; i++)
		if (crowding_of(joined->pdata[i]) > crowding_of(worst))
			worst = joined->pdata[i];
	if (!worst || crowding_of(worst) < LEAST_CROWDING)
		return NULL;

	g_autofree char *ranks =
		text_ranges((const uint32_t *)worst->ranks->data, worst->ranks->len, MOST_RANGES);
	if (worst->cpu_count == 1 && worst->ranks->len > 1)
		return g_strdup_printf("ranks %s were bound to the same core of %s", ranks,
				       worst->host);
	return g_strdup_printf("%.0f busy threads shared %u core%s of %s",
			       MAX(round(busy_threads(worst)), worst->cpu_count + 1),
			       worst->cpu_count, worst->cpu_count == 1 ? "" : "s", worst->host);
}
