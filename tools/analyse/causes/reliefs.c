#include "tools/analyse/causes/reliefs.h"

enum {
	LEAST_LOOP = 5 /* Visits. */
};

struct place_visits {
	uint32_t *by_location; /* NULL until there is one. */
	uint64_t first, most;
};

struct visits {
	const struct run *run;
	struct place_visits *by_place;
	uint64_t *latest_call; /* By location: its start. */
};

struct visits *visits_new(const struct run *run)
{
	struct visits visits = { run, g_new0(struct place_visits, run->tree->places->len),
				 g_new0(uint64_t, run->trace->locations->len) };

	return g_memdup(&visits, sizeof visits);
}

void visits_free(struct visits *visits)
{
	for (guint i = 0; i < visits->run->tree->places->len; i++)
		g_free(visits->by_place[i].by_location);
	g_free(visits->by_place);
	g_free(visits->latest_call);
	g_free(visits);
}

static const struct place *place_of(const struct visits *visits, const struct step *step)
{
	return calltree_node(visits->run->tree, step->node)->place;
}

void visits_add(struct visits *visits, const struct step *step)
{
	struct place_visits *place = &visits->by_place[place_of(visits, step)->index];

	if (visits->latest_call[step->location] == step->since)
		return;
	visits->latest_call[step->location] = step->since;
	if (!place->by_location)
		*place =
			(struct place_visits){ g_new0(uint32_t, visits->run->trace->locations->len),
					       step->since };
	place->by_location[step->location]++;
	place->most = MAX(place->most, place->by_location[step->location]);
}

static void free_relief(void *data)
{
	struct relief *relief = data;

	g_free(relief->by_location);
	g_free(relief->instances);
	g_free(relief->stalls_by_location);
	g_free(relief);
}

GPtrArray *reliefs_new(void)
{
	return g_ptr_array_new();
}

/* Until they are finished, they stand at their place's index. */
static struct relief *relief_at(GPtrArray *reliefs, const struct visits *visits,
				const struct step *step)
{
	const struct place *place = place_of(visits, step);
	guint locations = visits->run->trace->locations->len;

	if (place->index >= reliefs->len)
		g_ptr_array_set_size(reliefs, (int)place->index + 1);
	if (!reliefs->pdata[place->index]) {
		struct relief *relief = g_new(struct relief, 1);

		*relief = (struct relief){ place, .by_location = g_new0(uint64_t, locations),
					   .instances = g_new0(struct instance, locations),
					   .stalls_by_location = g_new0(uint32_t, locations) };
		reliefs->pdata[place->index] = relief;
	}
	return reliefs->pdata[place->index];
}

void instance_keep_better(struct instance *best, struct instance candidate)
{
	struct moment longest = best->moment;

	if (candidate.is_direct != best->is_direct
		    ? candidate.is_direct
		    : moment_keep_longest(&longest, candidate.moment))
		*best = candidate;
}

void reliefs_add(GPtrArray *reliefs, const struct visits *visits, const struct step *step,
		 uint64_t time, bool is_stall, uint32_t culprit)
{
	struct relief *relief = relief_at(reliefs, visits, step);
	uint64_t end = step_time(step);

	relief->time += time;
	relief->by_location[step->location] += time;
	instance_keep_better(
		&relief->instances[step->location],
		(struct instance){ { end - MIN(time, end), end, step->location },
				   step->cause,
				   step->cause == culprit && step->location != culprit });
	if (time > relief->longest) {
		relief->longest = time;
		relief->kind = step->kind;
	}
	if (!is_stall)
		return;
	relief->first = relief->first ?: end;
	relief->last = end;
	relief->stall_time += time;
	/* All who stall in one meeting count once. */
	if (wait_kind_is_meeting(step->kind) && step->hub)
		relief->stalls += step->hub != relief->latest_hub;
	else if (++relief->stalls_by_location[step->location] > relief->stalls)
		relief->stalls++;
	relief->latest_hub = step->hub;
}

static int largest_first(const void *left, const void *right)
{
	const struct relief *a = *(struct relief *const *)left, *b = *(struct relief *const *)right;

	return (a->time < b->time) - (a->time > b->time);
}

void reliefs_finish(GPtrArray *reliefs, const struct visits *visits)
{
	struct place_visits busiest = { 0 };
	guint kept = 0;

	for (guint i = 0; i < visits->run->tree->places->len; i++)
		if (visits->by_place[i].most > busiest.most)
			busiest = visits->by_place[i];
	for (guint i = 0; i < reliefs->len; i++) {
		struct relief *relief = reliefs->pdata[i];

		if (!relief)
			continue;
		relief->visits = visits->by_place[i].most;
		relief->stalls = MIN(relief->stalls, relief->visits);
		relief->is_at_start = relief->stalls && busiest.most >= LEAST_LOOP &&
				      relief->last <= busiest.first;
		reliefs->pdata[kept++] = relief;
	}
	g_ptr_array_set_size(reliefs, (int)kept);
	g_ptr_array_set_free_func(reliefs, free_relief);
	g_ptr_array_sort(reliefs, largest_first);
}
