#include "tools/analyse/profile/system.h"

#include "tools/otf2/read/kernel_events.h"

#include <math.h>

struct reading {
	const struct location *location;
	uint64_t time;
	double value;
};

struct system *system_new(struct run *run, struct timeline *timeline)
{
	struct system *system = g_new0(struct system, 1);

	system->run = run;
	system->timeline = timeline;
	system->off_cpu_by_place = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	system->kernel_totals = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	system->rivals =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
	system->readings = g_new0(struct reading, run->trace->metrics->len);
	return system;
}

void system_free(struct system *system)
{
	g_hash_table_unref(system->off_cpu_by_place);
	g_hash_table_unref(system->kernel_totals);
	g_hash_table_unref(system->rivals);
	g_free(system->readings);
	g_free(system);
}

/* The table's value for `key`, which starts as zeros. */
static void *entry_of(GHashTable *table, const void *key, size_t size)
{
	void *entry = g_hash_table_lookup(table, key);

	if (!entry)
		g_hash_table_insert(table, (void *)key, entry = g_malloc0(size));
	return entry;
}

static GHashTable *rivals_of(struct system *system, const struct process *process)
{
	GHashTable *rivals = g_hash_table_lookup(system->rivals, process);

	if (!rivals)
		g_hash_table_insert(
			system->rivals, (void *)process,
			rivals = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free));
	return rivals;
}

static struct off_cpu *off_cpu_here(struct system *system)
{
	return entry_of(system->off_cpu_by_place, system->place, sizeof(struct off_cpu));
}

static void end_state(struct system *system, uint64_t end)
{
	struct run *run = system->run;
	struct thread_summary *thread = &run->threads[system->location->index];
	uint64_t time = selection_overlap(run->selection, system->since, end);

	if (system->state == CPU_RUNNING || !time)
		return;
	thread->off_cpu[system->state] += time;
	if (thread->selected)
		off_cpu_here(system)->time[system->state] += time;
	if (system->state == CPU_PREEMPTED && system->successor)
		*(uint64_t *)entry_of(rivals_of(system, system->location->process),
				      system->successor, sizeof time) += time;
	if (system->timeline)
		timeline_add_kernel(system->timeline, system->location,
				    cpu_state_name(system->state), system->since, end);
}

static void add_change(struct system *system, const struct event *event)
{
	struct run *run = system->run;
	struct thread_summary *thread = &run->threads[event->location->index];
	enum cpu_state state = event_cpu_state(event);

	system->location = event->location;
	end_state(system, event->time);
	thread->has_switches = true;
	system->place = run_node(run, event)->place;
	if (system->state == CPU_RUNNING && state != CPU_RUNNING && thread->selected &&
	    selection_covers(run->selection, event->time)) {
		thread->context_switches++;
		thread->preemptions += state == CPU_PREEMPTED;
		off_cpu_here(system)->switches++;
	}
	system->state = state;
	system->since = event->time;
	system->successor = event->metric.successor;
}

static void add_kernel_event(struct system *system, const struct event *event, const char *name)
{
	struct run *run = system->run;
	struct thread_summary *thread = &run->threads[event->location->index];
	uint64_t begin = event->time - MIN(event->parameter.value, event->time);
	uint64_t time = selection_overlap(run->selection, begin, event->time);

	if (!thread->selected || (!time && !selection_covers(run->selection, event->time)))
		return;

	struct kernel_total *total = entry_of(system->kernel_totals, name, sizeof *total);
	total->name = name;
	total->count++;
	total->time += time;
	total->longest = MAX(total->longest, time);
	if (event->location->type == OTF2_LOCATION_TYPE_CPU_THREAD) {
		total->count_in_job++;
		total->time_in_job += time;
	}
	/* Timers run within these. */
	if (g_str_has_prefix(name, "irq: "))
		thread->interrupted += time;
	if (system->timeline)
		timeline_add_kernel(system->timeline, event->location, name, begin, event->time);
}

/* Between two readings, power is taken to be steady. */
static void add_energy(struct system *system, const struct event *event)
{
	const struct metric *metric = event->metric.metric;
	struct thread_summary *thread = &system->run->threads[event->location->index];
	struct reading *latest = &system->readings[metric->index], before = *latest;

	*latest = (struct reading){ event->location, event->time, event->metric.value };
	if (before.location != latest->location)
		return;

	uint64_t length = latest->time - before.time;
	uint64_t selected = selection_overlap(system->run->selection, before.time, latest->time);
	double share = length ? (double)selected / (double)length
			      : selection_covers(system->run->selection, latest->time);
	thread->has_energy = true;
	thread->joules += metric->mode == OTF2_METRIC_ACCUMULATED_START
				  ? (latest->value - before.value) * share
				  : (latest->value + before.value) / 2 * seconds_of(selected);
}

void system_add(struct system *system, const struct event *event)
{
	if (event_kernel_name(event))
		add_kernel_event(system, event, event_kernel_name(event));
	else if (event_is_cpu_state(event))
		add_change(system, event);
	else if (event->kind == EVENT_METRIC &&
		 g_str_equal(event->metric.metric->description, METRIC_SENSOR_IN_TOTAL))
		add_energy(system, event);
}

void system_end_thread(struct system *system)
{
	if (system->location)
		end_state(system, system->run->threads[system->location->index].end);
	system->location = NULL;
	system->state = CPU_RUNNING;
}

const char *system_main_rival(const struct system *system, const struct process *process)
{
	GHashTable *rivals = g_hash_table_lookup(system->rivals, process);
	const char *main_rival = NULL, *name;
	uint64_t most = 0, *time;
	GHashTableIter entries;

	if (!rivals)
		return NULL;
	g_hash_table_iter_init(&entries, rivals);
	while (g_hash_table_iter_next(&entries, (void **)&name, (void **)&time)) {
		main_rival = *time > most ? name : main_rival;
		most = MAX(most, *time);
	}
	return main_rival;
}

double system_joules(const struct run *run)
{
	double joules = NAN;

	for (guint i = 0; i < run->trace->locations->len; i++)
		if (run->threads[i].has_energy)
			joules = (isnan(joules) ? 0 : joules) + run->threads[i].joules;
	return joules;
}

static void share_kernel_total(struct system *system, struct share *share, const char *name)
{
	struct packet *packet = share->delivery.packet;

	share_text(share, &name);

	struct kernel_total *total = entry_of(system->kernel_totals, name, sizeof *total);
	uint64_t longest = packet_number(packet, total->longest);
	total->name = name;
	total->longest = MAX(total->longest, longest);
	packet_sum(packet, &total->count);
	packet_sum(packet, &total->time);
	packet_sum(packet, &total->count_in_job);
	packet_sum(packet, &total->time_in_job);
}

static void share_rivals(struct system *system, struct share *share, const struct process *process)
{
	share_member(share, system->run->trace->processes, process);

	GHashTable *rivals = rivals_of(system, process);
	for (struct share_entries walk = share_entries(rivals); share_next_entry(share, &walk);) {
		const char *name = walk.key;

		share_text(share, &name);
		packet_sum(share->delivery.packet, entry_of(rivals, name, sizeof(uint64_t)));
	}
}

void system_share(struct system *system, struct share *share)
{
	for (struct share_entries walk = share_entries(system->off_cpu_by_place);
	     share_next_entry(share, &walk);) {
		const struct place *place = walk.key;

		share_place(share, &place);

		struct off_cpu *off_cpu =
			entry_of(system->off_cpu_by_place, place, sizeof *off_cpu);
		packet_sum(share->delivery.packet, &off_cpu->switches);
		for (int state = 0; state < CPU_STATES; state++)
			packet_sum(share->delivery.packet, &off_cpu->time[state]);
	}
	for (struct share_entries walk = share_entries(system->kernel_totals);
	     share_next_entry(share, &walk);)
		share_kernel_total(system, share, walk.key);
	for (struct share_entries walk = share_entries(system->rivals);
	     share_next_entry(share, &walk);)
		share_rivals(system, share, walk.key);
}
