#include "tools/analyse/findings/slow_devices.h"

/* Fewer make no habit. */
static const uint64_t least_counts[DEVICE_HABITS] = {
	[HABIT_TINY_LAUNCHES] = 500,
	[HABIT_EAGER_WAITS] = 50,
	[HABIT_BARE_COPIES] = 4,
};

/* The calls with one habit are one finding, at the worst of them. */
struct habit {
	const struct place *place;
	struct device_loss worst, all;
	guint places;
	uint64_t in_calls; /* Their time on the critical path. */
};

static struct habit sum_up(const struct finder *finder, enum device_habit kind)
{
	const GPtrArray *places = finder->run->tree->places;
	struct habit habit = { 0 };

	for (guint i = 0; i < places->len; i++) {
		const struct place *place = places->pdata[i];
		const struct device_loss *loss =
			g_hash_table_lookup(finder->results->devices->losses[kind], place);

		if (!loss || loss->count < least_counts[kind] * finder->results->devices->processes)
			continue;
		habit.all.count += loss->count;
		habit.all.time += loss->time;
		habit.all.work += loss->work;
		habit.places++;
		habit.in_calls += (uint64_t)((double)place->totals.critical * (double)loss->count /
					     (double)MAX(place->totals.calls, loss->count));
		if (loss->time > habit.worst.time) {
			habit.place = place;
			habit.worst = *loss;
		}
	}
	return habit;
}

/* What a device loses is lost to the run only as far as the run waits for the device. */
static uint64_t critical_time(const struct finder *finder)
{
	const struct run *run = finder->run;
	uint64_t critical = 0;

	for (guint i = 0; i < run->trace->locations->len; i++)
		critical += location_is_stream(run_location(run, i)) ? run->threads[i].critical : 0;
	for (guint i = 0; i < run->tree->places->len; i++) {
		const struct place *place = run->tree->places->pdata[i];

		critical += place->kind >= CALL_DEVICE_LAUNCH ? place->totals.critical : 0;
	}
	return critical;
}

/* Returns false if it is not worth telling. */
static bool prepare(struct finder *finder, const struct habit *habit, uint64_t time,
		    struct finding *finding)
{
	const struct results *results = finder->results;
	uint64_t left = results->path_length - MIN(finder->promised, results->path_length);

	if (!habit->place)
		return false;
	finding->saving = MIN(MIN(time / results->devices->processes, critical_time(finder)), left);
	finding->time = MIN(time, finder->run->thread_time);
	finding->site = finding->cause_site = habit->place->site;
	finding->cause = finder_site_function(finder, habit->place->site);
	finding->moment = habit->worst.longest;
	return finder_is_critical(finder, finding->saving);
}

static const char *name_calls(struct finder *finder, const struct habit *habit)
{
	const char *worst = finder_place(finder, habit->place);

	return habit->places > 1 ? finder_say(finder, "%s and %u more", worst, habit->places - 1)
				 : worst;
}

static void find_tiny_launches(struct finder *finder)
{
	struct habit habit = sum_up(finder, HABIT_TINY_LAUNCHES);
	struct finding finding = {
		"tiny_kernels", "Many tiny launches",
		"Fuse the kernels, give each more work, or launch them as a graph."
	};

	if (prepare(finder, &habit,
		    MAX(habit.all.time, habit.in_calls * finder->results->devices->processes),
		    &finding))
		finder_add(finder, finding,
			   "%s launched %s kernels of %s each, with the device idle for %s between "
			   "them. As a few large ones, they would let the run end up to %s sooner.",
			   name_calls(finder, &habit), finder_count(finder, habit.all.count),
			   finder_time(finder, habit.all.work / habit.all.count),
			   finder_time(finder, habit.all.time / habit.all.count),
			   finder_saving(finder, finding.saving));
}

static void find_eager_waits(struct finder *finder)
{
	struct habit habit = sum_up(finder, HABIT_EAGER_WAITS);
	struct finding finding = {
		"eager_sync", "A synchronisation after every launch",
		"Queue several launches, and wait only where the host needs their "
		"results."
	};

	if (prepare(finder, &habit, habit.all.time, &finding))
		finder_add(
			finder, finding,
			"%s waited for a single launch %s, and each time the device idled for %s "
			"beyond the host's own work. Without that the run would end up to %s "
			"sooner.",
			name_calls(finder, &habit), finder_times(finder, habit.all.count),
			finder_time(finder, habit.all.time / habit.all.count),
			finder_saving(finder, finding.saving));
}

static void find_bare_copies(struct finder *finder)
{
	struct habit habit = sum_up(finder, HABIT_BARE_COPIES);
	struct finding finding = { "exposed_copies", "Copies that do not overlap",
				   "Keep the data on the device, or copy pinned memory on a second "
				   "stream while kernels run." };

	if (prepare(finder, &habit, MIN(habit.all.time, finder->results->devices->bare_kernel_time),
		    &finding))
		finder_add(
			finder, finding,
			"%s made %s copies, which took %s while no kernel ran. Hidden behind the "
			"kernels, they would let the run end up to %s sooner.",
			name_calls(finder, &habit), finder_count(finder, habit.all.count),
			finder_time(finder, habit.all.time), finder_saving(finder, finding.saving));
}

void find_slow_devices(struct finder *finder)
{
	if (!finder->results->devices)
		return;
	find_eager_waits(finder);
	find_tiny_launches(finder);
	find_bare_copies(finder);
}
