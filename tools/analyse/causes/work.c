#include "tools/analyse/causes/work.h"

#include "tools/analyse/waits/wakes.h"

enum {
	SHORTEST_STRETCH = 2000,    /* A shorter one is added to the next. */
	SHORTEST_OWN_STEP = 200000, /* A call path with less in a stretch is part of the mix. */
	/* In periods: a stretch that its own samples can divide, and the longest that a running
	 * thread is likely to go without one. */
	LONG_STRETCH = 2,
	LONGEST_SILENCE = 8,
};

struct work {
	const struct run *run;
	const struct profile *profile;
	const struct polling *polling;
	const struct locks *locks;
	struct mixes *mixes;

	/* The thread being read: */
	const struct call_node *current;  /* NULL while its time is no work. */
	const struct call_node *home;     /* The latest that was its own code. */
	const struct call_node *transfer; /* The open call, if it is on a pipe or socket. */
	uint64_t time, period;
	bool is_stream;

	/* Its stretch so far: */
	uint64_t length, polled;
	GArray *pieces;
	GArray *piece_of_node; /* Its position plus 1, by node id. */
	uint64_t unsampled;    /* Own code since the latest sample, */
	guint latest_sampled;  /* whose piece is this, less 1. */
};

struct work *work_new(const struct profile *profile, const struct polling *polling,
		      const struct locks *locks, struct mixes *mixes)
{
	struct work work = { profile->run,
			     profile,
			     polling,
			     locks,
			     mixes,
			     .pieces = g_array_new(FALSE, FALSE, sizeof(struct piece)),
			     .piece_of_node = g_array_new(FALSE, TRUE, sizeof(guint)) };

	return g_memdup(&work, sizeof work);
}

void work_free(struct work *work)
{
	g_array_unref(work->pieces);
	g_array_unref(work->piece_of_node);
	g_free(work);
}

static inline struct piece *piece_at(const struct work *work, guint number)
{
	return &g_array_index(work->pieces, struct piece, number - 1);
}

static inline guint piece_number(struct work *work, const struct call_node *node)
{
	if (G_UNLIKELY(node->id >= work->piece_of_node->len))
		g_array_set_size(work->piece_of_node, 2 * node->id + 1);

	guint *number = &g_array_index(work->piece_of_node, guint, node->id);
	if (!*number)
		*number = g_array_append_vals(work->pieces, &(struct piece){ node }, 1)->len;
	return *number;
}

static inline void add_exact(struct work *work, const struct call_node *node, uint64_t time)
{
	piece_at(work, piece_number(work, node))->exact += time;
}

/* Time that no sample can speak for stays with the call that it was measured in. */
static void set_silence_aside(struct work *work, uint64_t most)
{
	if (work->unsampled <= most)
		return;
	add_exact(work, work->home, work->unsampled - most);
	work->unsampled = most;
}

/* The time between two samples is as likely to have been the one's as the other's. */
static void add_sample(struct work *work, const struct event *event, const struct call_node *node)
{
	uint64_t running = MIN(event->sample.cpu_time, work->unsampled);

	work->period = work->run->trace->sample_period ?: event->sample.weight;
	if (event->sample.cpu_time == UNKNOWN)
		set_silence_aside(work, event->sample.weight + LONGEST_SILENCE * work->period);
	else if (event->sample.state != STATE_PREEMPTED)
		set_silence_aside(work, running + LONG_STRETCH * work->period);

	uint64_t earlier_half = work->latest_sampled ? work->unsampled / 2 : 0;
	if (earlier_half)
		piece_at(work, work->latest_sampled)->sampled += earlier_half;
	work->latest_sampled = piece_number(work, node);

	struct piece *piece = piece_at(work, work->latest_sampled);
	piece->sampled += work->unsampled - earlier_half;
	piece->weight += event->sample.weight;
	if (event->sample.state == STATE_PREEMPTED)
		piece->preempted += work->unsampled - running;
	work->unsampled = 0;
}

static bool is_beneath_mpi(const struct call_node *node)
{
	for (; node->region && node->region->paradigm == OTF2_PARADIGM_SAMPLING;
	     node = node->parent)
		if (g_str_has_prefix(node->region->description, "libmpi") ||
		    g_str_equal(node->region->name, "[tracerun]"))
			return true;
	return false;
}

/* Polls that were only counted lie in what looks like own code, and have samples like it. */
static void remove_polling(struct work *work)
{
	uint64_t length = work->length - MIN(work->polled, work->length), kept = 0;

	for (guint number = 1; number <= work->pieces->len; number++) {
		struct piece *piece = piece_at(work, number);

		if (is_beneath_mpi(piece->node))
			*piece = (struct piece){ piece->node };
		kept += piece->exact + piece->sampled;
	}
	for (guint number = 1; kept > length && number <= work->pieces->len; number++) {
		struct piece *piece = piece_at(work, number);

		piece->exact = (uint64_t)((double)piece->exact * (double)length / (double)kept);
		piece->sampled = (uint64_t)((double)piece->sampled * (double)length / (double)kept);
	}
	work->length = length;
}

static void add_step(struct work *work, struct open_mix *mix, uint64_t length, uint64_t end)
{
	struct moment moment = { end - MIN(length, end), end,
				 work->profile->thread->location->index };

	dependencies_add_work(work->locks->dependencies, moment,
			      mixes_add_time(work->mixes, mix, length, work->home));
}

static void add_steps(struct work *work, const struct place *before, uint64_t end)
{
	const struct location *location = work->profile->thread->location;
	struct mix wanted = { location->index, locks_innermost(work->locks, location), before };
	bool is_long = work->length >= LONG_STRETCH * work->period;
	struct open_mix *rest = mixes_open(work->mixes, wanted, NULL);
	uint64_t left = work->length;

	for (guint number = 1; number <= work->pieces->len; number++) {
		const struct piece *piece = piece_at(work, number);
		uint64_t time = MIN(piece->exact + (is_long ? piece->sampled : 0), left);

		if (time < SHORTEST_OWN_STEP || (piece->weight && !is_long)) {
			mix_add_piece(rest, piece);
			continue;
		}

		struct open_mix *own = mixes_open(work->mixes, wanted, piece->node);
		mix_add_piece(own,
			      &(struct piece){ piece->node, time, .preempted = piece->preempted });
		add_step(work, own, time, end);
		left -= time;
	}
	if (left)
		add_step(work, rest, left, end);
}

static void clear_stretch(struct work *work)
{
	for (guint number = 1; number <= work->pieces->len; number++)
		g_array_index(work->piece_of_node, guint, piece_at(work, number)->node->id) = 0;
	work->pieces->len = 0;
	work->length = work->polled = work->unsampled = work->latest_sampled = 0;
}

static void end_stretch(struct work *work, const struct place *before, uint64_t end)
{
	if (work->length < work->polled + SHORTEST_STRETCH)
		return;
	set_silence_aside(work,
			  LONGEST_SILENCE * (work->period ?: work->run->trace->sample_period));
	if (work->latest_sampled)
		piece_at(work, work->latest_sampled)->sampled += work->unsampled;
	if (work->polled)
		remove_polling(work);
	if (thread_may_be_cause(work->profile->thread))
		add_steps(work, before, selection_clamp(work->run->selection, end));
	clear_stretch(work);
}

static inline bool may_wait(const struct call_node *node)
{
	return (node->activity == ACTIVITY_MPI && node->place->kind != CALL_MPI_FILE_ALONE) ||
	       node->activity == ACTIVITY_SYNC || node->place->kind >= CALL_DEVICE_START;
}

/* What the thread's time counts for while it is in `node`; NULL if it is no work. */
static inline const struct call_node *as_work(const struct work *work, const struct call_node *node)
{
	if (G_LIKELY(node->is_own_code))
		return profile_thread_is_idle(work->profile) || (work->is_stream && !node->parent)
			       ? NULL
			       : node;
	node = node->owner;
	while (node->activity == ACTIVITY_MPI && node->parent->activity == ACTIVITY_MPI)
		node = node->parent;
	if (may_wait(node) || node == work->transfer || node->activity >= ACTIVITY_OTHER ||
	    (node->activity == ACTIVITY_SLEEP && work->polling->is_pause))
		return NULL;
	return node;
}

static void take_call_event(struct work *work, const struct event *event,
			    const struct call_node *node)
{
	const struct frame *frame = event->frame;

	if (event->kind == EVENT_ENTER && node->parent->is_own_code) {
		work->polled += work->polling->looping;
		if (may_wait(node))
			end_stretch(work, node->place, frame->waiting_since);
	} else if (event->kind == EVENT_IO_BEGIN && event->io.channel &&
		   node->activity == ACTIVITY_IO) {
		work->transfer = node;
		end_stretch(work, node->place, frame->waiting_since);
	} else if (event->kind == EVENT_LEAVE && node == work->transfer) {
		work->transfer = NULL;
		if (event->time - frame->waiting_since >= SHORTEST_BLOCKED_TRANSFER)
			return;
		add_exact(work, node, event->time - frame->entered);
		work->length += event->time - frame->entered;
	}
}

/* Others may go on from these, though no call that could wait comes with them. */
static inline bool ends_work(const struct event *event)
{
	if (event->kind == EVENT_LEAVE)
		return region_is_task(event->frame->region) || location_is_stream(event->location);
	return event->kind == EVENT_TEAM_FORK || event->kind == EVENT_TEAM_END ||
	       event->kind == EVENT_LOCK_RELEASE;
}

void work_add(struct work *work, const struct event *event)
{
	const struct attribution *attribution = &work->profile->attribution;
	uint64_t elapsed = attribution->clock - work->time;

	work->time = attribution->clock;
	work->is_stream = location_is_stream(event->location);
	if (work->current) {
		work->length += elapsed;
		if (work->current->is_sampled && attribution->sampled)
			work->unsampled += elapsed;
		else
			add_exact(work, work->current, elapsed);
	}

	if (event->kind == EVENT_SAMPLE) {
		if (attribution->latest_sample)
			add_sample(work, event, attribution->latest_sample);
	} else if (ends_work(event)) {
		end_stretch(work, NULL, event->time);
	} else if (event->frame && event->frame->region->activity != ACTIVITY_COMPUTE) {
		take_call_event(work, event, run_node(work->run, event));
	}
	work->current = as_work(work, attribution->current);
	if (attribution->current->is_own_code)
		work->home = attribution->current;
	else if (!work->home)
		work->home = calltree_node(work->run->tree, 0);
}

void work_end_thread(struct work *work)
{
	end_stretch(work, NULL, work->profile->thread->end);
	clear_stretch(work);
	mixes_end_thread(work->mixes);
	work->current = work->home = work->transfer = NULL;
}
