#include "tools/analyse/profile/efficiency.h"

#include "tools/analyse/profile/launches.h"

#include <math.h>

/* A lane that is empty for all but this part of the run is no processor that the run relied on. */
#define LEAST_LANE_SHARE 0.01
/* Beyond this part of a lane's time in doubt, its useful time is not known. */
#define MOST_DOUBT_SHARE 0.05

/* Threads that follow each other, as they could on one processor. */
struct lane {
	uint64_t life, useful, asleep, unknown, doubtful;
	bool is_rank;
};

/* Times summed over lanes, so that those of several launches add up. */
struct sums {
	double useful, asleep, most, elapsed;
	uint32_t members;
	bool in_doubt;
};

/* The start or the end of a thread's work. */
struct edge {
	uint64_t time;
	guint thread;
	bool begins;
};

static bool is_rank(const struct thread_summary *thread)
{
	return thread->location->thread == 0 && thread->location->process->rank != NO_RANK;
}

/* Whether the calls that an option left out would have been useful time anyway. */
static bool hides_only_useful(const struct thread_summary *thread, enum efficiency_scope scope)
{
	const struct process *process = thread->location->process;

	if (process->hidden_activities & 1U << ACTIVITY_MPI)
		return false;
	return !(process->hidden_activities & 1U << ACTIVITY_SYNC) ||
	       scope == EFFICIENCY_OF_RANKS || (is_rank(thread) && process->locations->len == 1);
}

static void add_to_lane(struct lane *lane, const struct analysis *analysis,
			const struct thread_summary *thread, enum efficiency_scope scope)
{
	const uint64_t *spent = thread->work_spent;
	uint64_t doubtful = hides_only_useful(thread, scope)
				    ? MIN(thread->counted_polling, spent[ACTIVITY_OTHER])
				    : spent[ACTIVITY_OTHER];

	lane->life += selection_overlap(analysis->selection, thread->work_begin, thread->work_end);
	lane->useful += useful_time(spent) - doubtful;
	if (scope == EFFICIENCY_OF_RANKS)
		lane->useful += spent[ACTIVITY_SYNC];
	lane->asleep += spent[ACTIVITY_SLEEP];
	lane->unknown += spent[ACTIVITY_UNKNOWN];
	/* Nothing says which thread a coroutine ran on. */
	lane->doubtful += doubtful + thread->suspended;
	lane->is_rank |= is_rank(thread);
}

static int earliest_first(const void *left, const void *right)
{
	const struct edge *a = left, *b = right;

	return a->time != b->time ? (a->time > b->time) - (a->time < b->time)
				  : a->begins - b->begins;
}

static int lowest_first(const void *left, const void *right, void *unused)
{
	return GPOINTER_TO_INT(left) - GPOINTER_TO_INT(right);
}

/* A rank's main thread keeps its lane throughout. */
static GArray *list_edges(const GPtrArray *threads)
{
	GArray *edges = g_array_new(FALSE, FALSE, sizeof(struct edge));

	for (guint i = 0; i < threads->len; i++) {
		const struct thread_summary *thread = threads->pdata[i];
		struct edge both[] = {
			{ is_rank(thread) ? 0 : thread->work_begin, i, true },
			{ is_rank(thread) ? UINT64_MAX : thread->work_end, i, false },
		};

		if (both[0].time < both[1].time)
			g_array_append_vals(edges, both, 2);
	}
	g_array_sort(edges, earliest_first);
	return edges;
}

/* Each thread takes the lowest lane that is free as it starts. */
static GArray *fill_lanes(const struct analysis *analysis, const GPtrArray *threads,
			  enum efficiency_scope scope)
{
	GArray *lanes = g_array_new(FALSE, TRUE, sizeof(struct lane));
	g_autoptr(GArray) edges = list_edges(threads);
	g_autoptr(GSequence) vacant = g_sequence_new(NULL);
	g_autofree int *lane_of = g_new0(int, threads->len);

	for (guint i = 0; i < edges->len; i++) {
		struct edge edge = g_array_index(edges, struct edge, i);
		int *lane = &lane_of[edge.thread];

		if (!edge.begins) {
			g_sequence_insert_sorted(vacant, GINT_TO_POINTER(*lane), lowest_first,
						 NULL);
			continue;
		}
		if (g_sequence_is_empty(vacant)) {
			*lane = (int)lanes->len;
			g_array_set_size(lanes, lanes->len + 1);
		} else {
			*lane = GPOINTER_TO_INT(g_sequence_get(g_sequence_get_begin_iter(vacant)));
			g_sequence_remove(g_sequence_get_begin_iter(vacant));
		}
		add_to_lane(&g_array_index(lanes, struct lane, *lane), analysis,
			    threads->pdata[edge.thread], scope);
	}
	return lanes;
}

static GPtrArray *list_threads(const struct analysis *analysis, uint32_t launch,
			       enum efficiency_scope scope)
{
	const GPtrArray *processes = analysis->launches->processes->pdata[launch];
	GPtrArray *threads = g_ptr_array_new();

	for (guint i = 0; i < processes->len; i++) {
		const struct process *process = processes->pdata[i];

		if (launch != NO_LAUNCH && process->rank == NO_RANK)
			break;
		for (guint n = 0; n < process->locations->len; n++) {
			const struct location *location = process->locations->pdata[n];
			struct thread_summary *thread = &analysis->threads[location->index];

			if (thread_is_working(thread) &&
			    (scope == EFFICIENCY_OF_THREADS || is_rank(thread)))
				g_ptr_array_add(threads, thread);
		}
	}
	return threads;
}

/* A launch is under way once its last rank has left MPI_Init. */
static uint64_t elapsed_time(const struct analysis *analysis, const GPtrArray *threads,
			     uint32_t launch)
{
	uint64_t begin = UINT64_MAX, end = 0, started = 0;

	for (guint i = 0; i < threads->len; i++) {
		const struct thread_summary *thread = threads->pdata[i];

		if (launch != NO_LAUNCH && !is_rank(thread))
			continue;
		begin = MIN(begin, thread->work_begin);
		end = MAX(end, thread->work_end);
		if (thread->started_mpi)
			started = MAX(started, thread->work_begin);
	}
	return selection_overlap(analysis->selection, MAX(begin, started), end);
}

static void add_launch(struct sums *sums, const struct analysis *analysis, uint32_t launch,
		       enum efficiency_scope scope)
{
	g_autoptr(GPtrArray) threads = list_threads(analysis, launch, scope);
	g_autoptr(GArray) lanes = fill_lanes(analysis, threads, scope);
	double elapsed = (double)elapsed_time(analysis, threads, launch), most = 0;
	uint32_t members = 0;

	for (guint i = 0; i < lanes->len; i++) {
		const struct lane *lane = &g_array_index(lanes, struct lane, i);
		double known = (double)(lane->life - MIN(lane->unknown, lane->life));

		if (known == 0 ||
		    (!lane->is_rank && (double)lane->life < LEAST_LANE_SHARE * elapsed))
			continue;

		/* Lanes lack different parts of the run, so they are compared by their rates. */
		double scale = (double)lane->life / known;
		sums->useful += (double)lane->useful * scale;
		sums->asleep += (double)lane->asleep * scale;
		sums->in_doubt |= (double)lane->doubtful > MOST_DOUBT_SHARE * known;
		most = MAX(most, (double)lane->useful * scale);
		members++;
	}
	sums->most += most * members;
	sums->elapsed += MAX(most, elapsed) * members;
	sums->members += members;
}

static struct efficiency efficiency_from(const struct sums *sums)
{
	if (sums->in_doubt || !sums->members)
		return (struct efficiency){ NAN, NAN, NAN, NAN, sums->members };

	struct efficiency efficiency = {
		.load_balance = sums->most > 0 ? sums->useful / sums->most : 1,
		.communication = sums->most / sums->elapsed,
		.asleep = sums->useful > 0 ? sums->asleep / sums->useful : 0,
		.members = sums->members,
	};
	efficiency.parallel = efficiency.load_balance * efficiency.communication;
	return efficiency;
}

struct efficiency efficiency_of_launch(const struct analysis *analysis, uint32_t launch,
				       enum efficiency_scope scope)
{
	struct sums sums = { 0 };

	add_launch(&sums, analysis, launch, scope);
	return efficiency_from(&sums);
}

struct efficiency efficiency_of(const struct analysis *analysis, enum efficiency_scope scope)
{
	struct sums sums = { 0 };

	for (uint32_t launch = 1; launch <= launches_count(analysis->launches); launch++)
		add_launch(&sums, analysis, launch, scope);
	if (!sums.members)
		add_launch(&sums, analysis, NO_LAUNCH, scope);
	return efficiency_from(&sums);
}
