#include "tools/analyse/profile/stretches.h"

#include "tools/analyse/profile/attribution.h"
#include "tools/base/sorter.h"

struct stretch {
	struct sort_key key; /* Its location, and its beginning. */
	uint64_t end;
};

struct stretches {
	struct run *run;
	struct sorter *sorter;
	stretch_handler *take;
	void *data;

	/* While a thread is read again: */
	uint32_t location;
	struct attribution attribution;
	const struct stretch *next; /* The first that has not been passed. */
	uint64_t passed;            /* The length of those that have, */
	uint64_t passed_until;      /* and their latest end. */
};

struct stretches *stretches_new(struct run *run)
{
	struct stretches *stretches = g_new0(struct stretches, 1);

	stretches->run = run;
	stretches->sorter = sorter_new(sizeof(struct stretch));
	return stretches;
}

void stretches_free(struct stretches *stretches)
{
	sorter_free(stretches->sorter);
	g_free(stretches);
}

void stretches_add(struct stretches *stretches, struct moment moment)
{
	sorter_add(stretches->sorter,
		   &(struct stretch){ { moment.location, moment.begin }, moment.end });
}

static uint64_t clock_at(struct stretches *stretches, uint64_t time)
{
	const struct stretch *stretch;

	while ((stretch = stretches->next) && stretch->key.major == stretches->location) {
		uint64_t begin = MAX(stretch->key.minor, stretches->passed_until);

		if (time < stretch->end)
			return stretches->passed + MAX(time, begin) - begin;
		stretches->passed_until = MAX(stretch->end, begin);
		stretches->passed += stretches->passed_until - begin;
		stretches->next = sorter_next(stretches->sorter);
	}
	return stretches->passed;
}

static void take_event(const struct event *event, void *data)
{
	struct stretches *stretches = data;

	attribution_step(&stretches->attribution, event, clock_at(stretches, event->time), false);
}

static void take_node(struct call_node *node, void *data)
{
	struct stretches *stretches = data;

	stretches->take(node, stretches->location, stretches->data);
}

bool stretches_attribute(struct stretches *stretches, const char *progress_title,
			 stretch_handler *take, void *data, GError **error)
{
	struct run *run = stretches->run;
	struct progress *bar = progress_start(progress_title, run->trace->file_bytes);
	bool whole = true;

	stretches->take = take;
	stretches->data = data;
	stretches->next = sorter_next(stretches->sorter);
	while (whole && stretches->next) {
		stretches->location = (uint32_t)stretches->next->key.major;
		stretches->passed_until = 0;
		attribution_begin(&stretches->attribution, run->tree, run->trace,
				  run_location(run, stretches->location));
		whole = events_read(run->trace, run_location(run, stretches->location), take_event,
				    stretches, bar, NULL, error);
		attribution_end(&stretches->attribution, take_node, stretches);
		while (stretches->next && stretches->next->key.major == stretches->location)
			stretches->next = sorter_next(stretches->sorter);
	}
	progress_finish(bar);
	return whole && sorter_check(stretches->sorter, error);
}
