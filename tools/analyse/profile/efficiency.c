#include "tools/analyse/profile/efficiency.h"

#include "tools/analyse/profile/lanes.h"

#include <math.h>

/* A lane that is empty for all but this part of the run is no processor that the run relied on. */
#define LEAST_LANE_SHARE 0.01
/* Beyond this part of a lane's time in doubt, its useful time is not known. */
#define MOST_DOUBT_SHARE 0.05

struct lane {
	uint64_t life, useful, asleep, unknown, doubtful;
	bool is_rank;
};

/* Times summed over lanes, so that those of several launches add up. */
struct sums {
	double useful, asleep, most, elapsed;
	uint64_t length;
	uint32_t members;
	bool in_doubt;
};

/* Whether the calls that an option left out would have been useful time anyway. */
static bool hides_only_useful(const struct thread_summary *thread, enum efficiency_scope scope)
{
	const struct process *process = thread->location->process;

	if (process->hidden_activities & 1U << ACTIVITY_MPI)
		return false;
	return !(process->hidden_activities & 1U << ACTIVITY_SYNC) ||
	       scope == EFFICIENCY_OF_RANKS ||
	       (thread_is_rank(thread) && process->locations->len == 1);
}

static void add_to_lane(struct lane *lane, const struct run *run,
			const struct thread_summary *thread, enum efficiency_scope scope)
{
	const uint64_t *spent = thread->work_spent;
	uint64_t doubtful = hides_only_useful(thread, scope)
				    ? MIN(thread->counted_polling, spent[ACTIVITY_OTHER])
				    : spent[ACTIVITY_OTHER];

	lane->life += selection_overlap(run->selection, thread->work_begin, thread->work_end);
	lane->useful += useful_time(spent) - doubtful;
	if (scope == EFFICIENCY_OF_RANKS)
		lane->useful += spent[ACTIVITY_SYNC];
	lane->asleep += spent[ACTIVITY_SLEEP];
	lane->unknown += spent[ACTIVITY_UNKNOWN];
	/* Nothing says which thread a coroutine ran on. */
	lane->doubtful += doubtful + thread->suspended;
	lane->is_rank |= thread_is_rank(thread);
}

static GArray *fill_lanes(const struct run *run, const GPtrArray *threads,
			  enum efficiency_scope scope)
{
	uint32_t count;
	g_autofree uint32_t *lane_of = lanes_assign(threads, &count);
	GArray *lanes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct lane)), count);

	for (guint i = 0; i < threads->len; i++)
		add_to_lane(&g_array_index(lanes, struct lane, lane_of[i]), run, threads->pdata[i],
			    scope);
	return lanes;
}

static GPtrArray *list_threads(const struct run *run, const struct launches *launches,
			       uint32_t launch, enum efficiency_scope scope)
{
	const GPtrArray *processes = launches->processes->pdata[launch];
	GPtrArray *threads = g_ptr_array_new();

	for (guint i = 0; i < processes->len; i++) {
		const struct process *process = processes->pdata[i];

		if (launch != NO_LAUNCH && process->rank == NO_RANK)
			break;
		for (guint n = 0; n < process->locations->len; n++) {
			const struct location *location = process->locations->pdata[n];
			struct thread_summary *thread = &run->threads[location->index];

			if (thread_is_working(thread) &&
			    (scope == EFFICIENCY_OF_THREADS || thread_is_rank(thread)))
				g_ptr_array_add(threads, thread);
		}
	}
	return threads;
}

/* A launch is under way once its last rank has left MPI_Init. */
static uint64_t elapsed_time(const struct run *run, const GPtrArray *threads, uint32_t launch)
{
	uint64_t begin = UINT64_MAX, end = 0, started = 0;

	for (guint i = 0; i < threads->len; i++) {
		const struct thread_summary *thread = threads->pdata[i];

		if (launch != NO_LAUNCH && !thread_is_rank(thread))
			continue;
		begin = MIN(begin, thread->work_begin);
		end = MAX(end, thread->work_end);
		if (thread->started_mpi)
			started = MAX(started, thread->work_begin);
	}
	return selection_overlap(run->selection, MAX(begin, started), end);
}

static void add_launch(struct sums *sums, const struct run *run, const struct launches *launches,
		       uint32_t launch, enum efficiency_scope scope)
{
	g_autoptr(GPtrArray) threads = list_threads(run, launches, launch, scope);
	g_autoptr(GArray) lanes = fill_lanes(run, threads, scope);
	double elapsed = (double)elapsed_time(run, threads, launch), most = 0;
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
	sums->length += members ? (uint64_t)MAX(most, elapsed) : 0;
	sums->members += members;
}

static struct efficiency efficiency_from(const struct sums *sums)
{
	if (sums->in_doubt || !sums->members)
		return (struct efficiency){ NAN, NAN, NAN, NAN, sums->members, sums->length };

	struct efficiency efficiency = {
		.load_balance = sums->most > 0 ? sums->useful / sums->most : 1,
		.communication = sums->most / sums->elapsed,
		.asleep = sums->useful > 0 ? sums->asleep / sums->useful : 0,
		.members = sums->members,
		.elapsed = sums->length,
	};
	efficiency.parallel = efficiency.load_balance * efficiency.communication;
	return efficiency;
}

struct efficiency efficiency_of_launch(const struct run *run, const struct launches *launches,
				       uint32_t launch, enum efficiency_scope scope)
{
	struct sums sums = { 0 };

	add_launch(&sums, run, launches, launch, scope);
	return efficiency_from(&sums);
}

struct efficiency efficiency_of(const struct run *run, const struct launches *launches,
				enum efficiency_scope scope)
{
	struct sums sums = { 0 };

	for (uint32_t launch = 1; launch <= launches_count(launches); launch++)
		add_launch(&sums, run, launches, launch, scope);
	if (!sums.members)
		add_launch(&sums, run, launches, NO_LAUNCH, scope);
	return efficiency_from(&sums);
}
