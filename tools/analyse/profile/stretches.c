#include "tools/analyse/profile/stretches.h"

#include "tools/analyse/profile/attribution.h"
#include "tools/analyse/profile/share.h"
#include "tools/base/router.h"

struct stretch {
	struct sort_key key; /* Its location, and its beginning. */
	uint64_t end;
};

struct stretches {
	struct run *run;
	struct router *router;
	struct sorter *sorter; /* Those of this rank's threads, once they are delivered. */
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
	return stretches;
}

void stretches_free(struct stretches *stretches)
{
	g_clear_pointer(&stretches->router, router_free);
	g_free(stretches);
}

/* It is made late, since it is not known at first whether ranks share the run. */
static struct router *router_of(struct stretches *stretches)
{
	return stretches->router =
		       stretches->router
			       ?: router_new(stretches->run->readers, sizeof(struct stretch));
}

static uint32_t reader_of(const struct run *run, uint32_t location)
{
	uint32_t process = run_location(run, location)->process->index, low = 0;

	for (uint32_t high = ranks_count(run->readers) - 1; low < high;) {
		uint32_t middle = (low + high) / 2;

		if (g_array_index(run->shares, struct share, middle).range.end <= process)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void stretches_add(struct stretches *stretches, struct moment moment)
{
	router_add(router_of(stretches), reader_of(stretches->run, moment.location),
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

static bool read_own_threads(struct stretches *stretches, const char *progress_title,
			     stretch_handler *take, void *data, GError **error)
{
	struct run *run = stretches->run;
	struct progress *bar = progress_start(progress_title, run->trace->file_bytes);
	bool whole = true;

	stretches->take = take;
	stretches->data = data;
	stretches->sorter = router_deliver(router_of(stretches));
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
	return whole && router_check(stretches->router, error);
}

/* ---- On several ranks */

/* What one thread did at one node. */
struct result {
	struct call_totals totals;
	uint32_t location, node;
};

static void keep_result(struct call_node *node, uint32_t location, void *results)
{
	g_array_append_vals(results, &(struct result){ node->pending, location, node->id }, 1);
}

/* The sender gives its `results`, and the leader hands them on to its `stretches`. */
static void share_results(struct run *run, uint32_t from, const GArray *results,
			  const struct stretches *stretches)
{
	struct share *share = &g_array_index(run->shares, struct share, from);
	struct result result;

	share->delivery = delivery_begin(run->readers, from);
	share_paths(share);
	for (guint i = 0; delivery_next(
		     &share->delivery,
		     results && i < results->len ? &g_array_index(results, struct result, i) : NULL,
		     &result, sizeof result);
	     i++) {
		struct call_node *node = share->nodes->pdata[result.node];

		node->pending = result.totals;
		if (stretches)
			stretches->take(node, result.location, stretches->data);
		node->pending = (struct call_totals){ 0 };
	}
	delivery_end(&share->delivery);
}

bool stretches_attribute(struct stretches *stretches, const char *progress_title,
			 stretch_handler *take, void *data, GError **error)
{
	struct run *run = stretches->run;
	g_autoptr(GError) failure = NULL;

	ranks_combine(run->readers, true);
	read_own_threads(stretches, progress_title, take, data, &failure);
	for (uint32_t rank = 1; rank < ranks_count(run->readers); rank++)
		share_results(run, rank, NULL, stretches);
	return ranks_succeed(run->readers, failure, error);
}

void stretches_help_leader(struct run *run)
{
	while (ranks_combine(run->readers, false)) {
		g_autoptr(GArray) results = g_array_new(FALSE, FALSE, sizeof(struct result));
		g_autoptr(GError) failure = NULL;
		struct stretches *stretches = stretches_new(run);

		read_own_threads(stretches, "reading", keep_result, results, &failure);
		share_results(run, run->readers->own, results, NULL);
		ranks_succeed(run->readers, failure, NULL);
		stretches_free(stretches);
	}
}
