#include "tools/analyse/waits/dependencies.h"

struct dependencies *dependencies_new(const struct run *run)
{
	struct dependencies *dependencies = g_new0(struct dependencies, 1);
	guint locations = run->trace->locations->len;

	dependencies->run = run;
	dependencies->steps = sorter_new(sizeof(struct step));
	dependencies->awaited = g_new0(struct awaited, locations);
	dependencies->partner = g_new(uint32_t, locations);
	for (guint i = 0; i < locations; i++)
		dependencies->partner[i] = i;
	return dependencies;
}

void dependencies_free(struct dependencies *dependencies)
{
	sorter_free(dependencies->steps);
	g_free(dependencies->awaited);
	g_free(dependencies->partner);
	g_free(dependencies);
}

static void add_step(struct dependencies *dependencies, uint64_t time, struct step step)
{
	const struct selection *selection = dependencies->run->selection;

	if (!selection_covers(selection, time))
		return;
	step.key =
		(struct sort_key){ ~time, ~((uint64_t)step.type << 56 | ++dependencies->serial) };
	step.since = selection_clamp(selection, step.since);
	sorter_add(dependencies->steps, &step);
}

void dependencies_add_work(struct dependencies *dependencies, struct moment moment, uint32_t mix)
{
	add_step(dependencies, moment.end,
		 (struct step){ .since = moment.begin,
				.location = moment.location,
				.mix = mix,
				.type = STEP_WORK });
}

uint64_t dependencies_new_hub(struct dependencies *dependencies)
{
	return ++dependencies->serial;
}

void dependencies_release_hub(struct dependencies *dependencies, uint64_t hub, uint32_t uses,
			      uint32_t location, uint64_t time)
{
	add_step(dependencies, time,
		 (struct step){
			 .hub = hub, .location = location, .uses = uses, .type = STEP_RELEASE });
}

static void add_call(struct dependencies *dependencies, const struct wait *wait, struct step step)
{
	struct moment moment = wait->moment;
	struct awaited *awaited = &dependencies->awaited[wait->cause];
	const struct run *run = dependencies->run;

	step.since = moment.begin;
	step.location = moment.location;
	step.node = wait->node;
	step.cause = wait->cause;
	step.kind = wait->kind;
	step.type = moment.end > moment.begin ? STEP_WAIT : STEP_PASS;
	add_step(dependencies, MAX(moment.begin, moment.end), step);
	if (step.type != STEP_WAIT || wait->kind >= WAIT_LOCK)
		return;
	awaited->time += selection_overlap(run->selection, moment.begin, moment.end);
	awaited->count++;
	awaited->by_other_process |= run_location(run, moment.location)->process !=
				     run_location(run, wait->cause)->process;
}

void dependencies_add_on_hub(struct dependencies *dependencies, uint64_t hub,
			     const struct wait *wait)
{
	add_call(dependencies, wait, (struct step){ .hub = hub });
}

void dependencies_add_lock(struct dependencies *dependencies, const struct wait *wait,
			   const void *lock)
{
	if (wait->moment.end > wait->moment.begin)
		add_call(dependencies, wait, (struct step){ .lock = lock });
}

void dependencies_add(struct dependencies *dependencies, const struct wait *wait)
{
	uint64_t hub = 0;

	if (wait->cause == wait->moment.location)
		return;
	if (wait->moment.end <= wait->moment.begin) {
		hub = dependencies_new_hub(dependencies);
		dependencies_release_hub(dependencies, hub, 1, wait->cause, wait->moment.end);
	}
	dependencies_add_on_hub(dependencies, hub, wait);
}

uint32_t dependencies_group(const struct dependencies *dependencies, uint32_t location)
{
	uint32_t *partner = dependencies->partner;

	while (partner[location] != location) {
		partner[location] = partner[partner[location]];
		location = partner[location];
	}
	return location;
}

void dependencies_join_group(struct dependencies *dependencies, uint32_t one, uint32_t other)
{
	dependencies->partner[dependencies_group(dependencies, other)] =
		dependencies_group(dependencies, one);
}

void dependencies_share(struct dependencies *dependencies, struct share *share,
			uint32_t earlier_mixes)
{
	uint64_t earlier_steps = dependencies->serial;
	struct step step;

	packet_sum(share->delivery.packet, &dependencies->serial);
	while (delivery_next_of(&share->delivery, dependencies->steps, &step, sizeof step)) {
		step.key.minor -= earlier_steps;
		step.mix += earlier_mixes;
		if (share_receives(share))
			sorter_add(dependencies->steps, &step);
	}
}
