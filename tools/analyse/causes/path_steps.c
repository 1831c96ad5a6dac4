#include "tools/analyse/causes/path_steps.h"

#include <math.h>

struct lister {
	GArray *steps;
	uint64_t known_length;
	uint32_t width; /* How many threads could have shared the work. */
	bool hides_calls;
	const bool *is_channel, *has_counted_polls; /* By place index. */
};

static void clear_step(void *data)
{
	struct path_step *step = data;

	g_free(step->name);
	g_free(step->site);
}

GArray *path_steps_new(void)
{
	GArray *steps = g_array_new(FALSE, FALSE, sizeof(struct path_step));

	g_array_set_clear_func(steps, clear_step);
	return steps;
}

void path_steps_append(GArray *list, const GArray *steps, uint32_t launch)
{
	for (guint i = 0; i < steps->len; i++) {
		struct path_step step = g_array_index(steps, struct path_step, i);

		step.name = g_strdup(step.name);
		step.site = g_strdup(step.site);
		step.launch = step.launch ?: launch;
		g_array_append_val(list, step);
	}
}

/* `total` is the time of all threads there, without waiting; or UNKNOWN. Takes `name`. */
static void add_step(struct lister *lister, char *name, const char *site, const char *kind,
		     uint64_t time, uint64_t total)
{
	struct path_step step = {
		name,
		g_strdup(site),
		kind,
		time,
		total == UNKNOWN ? UNKNOWN : time - MIN(total / lister->width, time),
		g_str_equal(kind, "unknown") ? NAN : (double)time / (double)lister->known_length,
	};

	if (time)
		g_array_append_val(lister->steps, step);
	else
		clear_step(&step);
}

/* Time outside all calls, which may hold calls without events. `where` and `call` complete its
 * name. */
static void add_outside(struct lister *lister, const char *where, const char *call,
			const char *site, struct call_totals totals, bool hides_calls)
{
	char *name = g_strconcat(hides_calls ? "code or calls without events " : "code ", where,
				 call, NULL);

	add_step(lister, name, site, hides_calls ? "other" : "work", totals.critical,
		 hides_calls ? UNKNOWN : totals.exclusive);
}

static void add_place(struct lister *lister, const struct place *place)
{
	const struct call_totals *totals = &place->totals;
	const char *name = place->region->name;
	const char *site = g_str_equal(place->site, name) ? NULL : place->site;
	bool hides_calls = lister->hides_calls || lister->has_counted_polls[place->index];
	struct call_totals before = { .exclusive = totals->before,
				      .critical = totals->critical_before };

	if (place->activity == ACTIVITY_UNKNOWN)
		add_step(lister, g_strdup(name), site, "unknown", totals->critical, UNKNOWN);
	else if (place->activity == ACTIVITY_OTHER ||
		 (place->activity == ACTIVITY_COMPUTE && hides_calls))
		add_step(lister, g_strdup(name), site, "other", totals->critical, UNKNOWN);
	else if (place_hides_waiting(place) || lister->is_channel[place->index])
		add_step(lister, g_strdup_printf("waiting in %s, for an unknown cause", name), site,
			 "waiting", totals->critical, UNKNOWN);
	else
		add_step(lister, g_strdup(name), site,
			 place->activity == ACTIVITY_MPI ? "mpi" : "work", totals->critical,
			 totals->exclusive - MIN(totals->waiting, totals->exclusive));
	if (region_is_on_gpu(place->region))
		add_step(lister, g_strconcat("starting ", name, NULL), site, "other",
			 before.critical, UNKNOWN);
	else
		add_outside(lister, "before ", name, site, before, hides_calls);
}

/* By place index: whether it is a throttled poll, or makes one. */
static bool *find_counted_polls(const struct run *run, const struct profile *profiles)
{
	bool *found = g_new0(bool, run->tree->places->len);

	for (guint id = 1; id < run->tree->nodes->len; id++) {
		const struct call_node *node = calltree_node(run->tree, id);
		const struct region_profile *profile = &profiles->regions[node->region->index];

		if (node->place->kind == CALL_MPI_POLL &&
		    (profile->counted_calls || profile->unplaced_calls))
			found[node->place->index] = found[node->parent->place->index] = true;
	}
	return found;
}

/* By place index: whether most of its time is spent blocked on pipes, sockets or terminals. */
static bool *find_channels(const struct run *run, const struct io *io)
{
	bool *is_channel = g_new0(bool, run->tree->places->len);

	for (guint i = 0; i < io->files.sites->len; i++) {
		const struct io_site *site = io->files.sites->pdata[i];

		is_channel[site->place->index] |=
			!site->on_disk && site->kind <= IO_WRITE &&
			site->longest.end - site->longest.begin >= BLOCKED_TRANSFER &&
			site->place->totals.waiting < site->totals.all.time / 2 &&
			site->totals.all.time > site->place->totals.exclusive / 2 &&
			(!g_str_has_prefix(site->file->path, "/dev/") ||
			 g_str_has_prefix(site->file->path, "/dev/pts/") ||
			 g_str_has_prefix(site->file->path, "/dev/tty"));
	}
	return is_channel;
}

GArray *path_steps_of(const struct profile *profile, const struct io *io, uint32_t width,
		      uint64_t length)
{
	const struct run *run = profile->run;
	const GPtrArray *places = run->tree->places;
	struct call_totals outside = calltree_node(run->tree, 0)->totals;
	struct lister lister = { path_steps_new() };

	g_autofree bool *is_channel = find_channels(run, io);
	g_autofree bool *has_counted_polls = find_counted_polls(run, profile);
	lister.is_channel = is_channel;
	lister.has_counted_polls = has_counted_polls;
	lister.width = MAX(width, 1);
	lister.hides_calls = run->hidden_activities;
	lister.known_length = length;
	for (guint i = 0; i < places->len; i++)
		if (((const struct place *)places->pdata[i])->activity == ACTIVITY_UNKNOWN)
			lister.known_length -=
				((const struct place *)places->pdata[i])->totals.critical;
	for (guint i = 0; i < places->len; i++) {
		const struct place *place = places->pdata[i];

		if (!place->region)
			continue;
		add_place(&lister, place);
		outside.critical -= MIN(outside.critical, place->totals.critical_before);
		outside.exclusive -= MIN(outside.exclusive, place->totals.before);
	}
	add_outside(&lister, "after the last call", "", NULL, outside, lister.hides_calls);
	return lister.steps;
}
