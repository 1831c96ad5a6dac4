#include "tools/analyse/waits/collectives.h"

#include "tools/base/tape.h"
#include "tools/match/overlaps.h"

#include <string.h>

enum {
	SMALLEST_PAGE = 4096
};

/* A communicator's meetings of each kind are counted off apart. */
enum series {
	SERIES_BLOCKING,
	SERIES_NON_BLOCKING,
	SERIES_WINDOWS,
	SERIES_FILES,
	SERIES_COUNT
};

struct posting {
	uint64_t time;
	uint32_t node;
};

struct collectives {
	struct run *run;
	struct waits *waits;
	struct dependencies *dependencies;
	struct tape *arrivals; /* Until it is known whether the trace has gaps. */
	struct meetings *counted;
	struct sorter *overlapping;
	GHashTable *barriers; /* The group of each pthread barrier, by a key of its object. */
	uint64_t incomplete;

	/* The thread being read: */
	const struct location *location;
	GHashTable *postings;   /* struct posting, by request. */
	struct arrival at_file; /* Until its call returns, if `size` is set. */
	GPtrArray *teams;       /* Those that it is in, the innermost last. */
	uint64_t forked_at;     /* UNKNOWN unless its next team is its own. */
	uint64_t idle_since;    /* The end of its latest team. */
	uint64_t task_time, tasks_ended;
};

struct collectives *collectives_new(struct waits *waits, struct dependencies *dependencies)
{
	struct collectives *collectives = g_new0(struct collectives, 1);

	collectives->run = waits->run;
	collectives->waits = waits;
	collectives->dependencies = dependencies;
	collectives->arrivals = tape_new(sizeof(struct arrival));
	collectives->counted = meetings_new(NULL, sizeof(struct arrival));
	collectives->overlapping = sorter_new(sizeof(struct arrival));
	collectives->barriers = g_hash_table_new(NULL, NULL);
	collectives->postings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	collectives->teams = g_ptr_array_new();
	return collectives;
}

void collectives_free(struct collectives *collectives)
{
	tape_free(collectives->arrivals);
	meetings_free(collectives->counted);
	sorter_free(collectives->overlapping);
	g_hash_table_unref(collectives->barriers);
	g_hash_table_unref(collectives->postings);
	g_ptr_array_unref(collectives->teams);
	g_free(collectives);
}

uint64_t collectives_incomplete(const struct collectives *collectives)
{
	return collectives->incomplete;
}

/* Any thread of a rank may stand for it. */
static struct arrival arrival_at(const struct event *event, const struct communicator *group,
				 enum series series, enum wait_kind kind)
{
	const struct frame outside = { .entered = event->time, .waiting_since = event->time },
			   *frame = event->frame ?: &outside;
	const struct location *location = event->location;

	return (struct arrival){
		.head = { .group = group ? group->index * SERIES_COUNT + series : 0,
			  .member = kind < WAIT_OPENMP_BARRIER ? location->process->index
							       : location->index,
			  .order = frame->entered },
		.arrived = frame->entered,
		.since = series == SERIES_NON_BLOCKING ? frame->waiting_since : frame->entered,
		.left = event->time,
		.location = location->index,
		.posting_node = frame->tag,
		.node = series == SERIES_NON_BLOCKING ? frame_waiting_tag(frame) : frame->tag,
		.size = group ? group->size : 0,
		.kind = kind,
		.sends = true,
		.receives = true,
	};
}

static void keep(struct collectives *collectives, struct arrival *arrival)
{
	arrival->head.key = (struct sort_key){ arrival->head.order, arrival->location };
	if (arrival->size > 1)
		tape_add(collectives->arrivals, arrival);
}

/* ---- MPI */

/* WAIT_KINDS if it never waits. */
static enum wait_kind kind_of(const struct event *event, const struct place *posting)
{
	if (event->collective.is_on_window)
		return event->collective.operation == OTF2_COLLECTIVE_OP_BARRIER ? WAIT_AT_FENCE
										 : WAIT_AT_CREATE;
	if (posting->region && strstr(posting->region->name, "eighbor_"))
		return WAIT_FOR_NEIGHBOURS;

	switch (event->collective.operation) {
	case OTF2_COLLECTIVE_OP_BARRIER:
		return WAIT_AT_BARRIER;
	case OTF2_COLLECTIVE_OP_ALLGATHER ... OTF2_COLLECTIVE_OP_ALLREDUCE:
	case OTF2_COLLECTIVE_OP_REDUCE_SCATTER:
	case OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK:
		return WAIT_AT_NXN;
	case OTF2_COLLECTIVE_OP_BCAST:
	case OTF2_COLLECTIVE_OP_SCATTER:
	case OTF2_COLLECTIVE_OP_SCATTERV:
		return WAIT_LATE_BROADCAST;
	case OTF2_COLLECTIVE_OP_REDUCE:
	case OTF2_COLLECTIVE_OP_GATHER:
	case OTF2_COLLECTIVE_OP_GATHERV:
		return WAIT_EARLY_REDUCE;
	case OTF2_COLLECTIVE_OP_SCAN:
	case OTF2_COLLECTIVE_OP_EXSCAN:
		return WAIT_EARLY_SCAN;
	case OTF2_COLLECTIVE_OP_CREATE_HANDLE:
		return posting->kind == CALL_MPI_INIT || posting->may_wait_unseen ? WAIT_KINDS
										  : WAIT_AT_CREATE;
	default:
		return WAIT_KINDS;
	}
}

static bool needs_only_some(enum wait_kind kind, OTF2_CollectiveOp operation)
{
	return operation == OTF2_COLLECTIVE_OP_ALLTOALLV ||
	       operation == OTF2_COLLECTIVE_OP_ALLTOALLW ||
	       (kind >= WAIT_EARLY_SCAN && kind <= WAIT_AT_FENCE);
}

static void add_collective(struct collectives *collectives, const struct event *event)
{
	void *request = GSIZE_TO_POINTER(event->collective.request);
	const struct posting *posted = g_hash_table_lookup(collectives->postings, request);
	struct posting posting =
		posted ? *posted : (struct posting){ event->frame->entered, event->frame->tag };
	enum series series = event->collective.is_on_window         ? SERIES_WINDOWS
			     : event->collective.request != UNKNOWN ? SERIES_NON_BLOCKING
								    : SERIES_BLOCKING;
	enum wait_kind kind =
		kind_of(event, calltree_node(collectives->run->tree, posting.node)->place);
	struct arrival arrival = arrival_at(event, event->collective.communicator, series, kind);

	if (posted)
		g_hash_table_remove(collectives->postings, request);
	arrival.head.order = arrival.arrived = posting.time;
	arrival.posting_node = posting.node;
	arrival.is_root = event->collective.root == event->location->process;
	arrival.needs_only_some = needs_only_some(kind, event->collective.operation);
	if (kind != WAIT_AT_BARRIER && !arrival.needs_only_some) {
		arrival.sends = event->collective.sent > 0;
		arrival.receives = event->collective.received > 0;
	}
	if (kind != WAIT_KINDS)
		keep(collectives, &arrival);
}

static void post_collective(struct collectives *collectives, const struct event *event)
{
	struct posting posting = { event->frame->entered, event->frame->tag };

	g_hash_table_insert(collectives->postings, GSIZE_TO_POINTER(event->collective.request),
			    g_memdup(&posting, sizeof posting));
}

static void begin_file_call(struct collectives *collectives, const struct event *event)
{
	if (!event->io.handle->communicator ||
	    (event->kind == EVENT_IO_BEGIN && !event->io.is_collective))
		return;
	collectives->at_file =
		arrival_at(event, event->io.handle->communicator, SERIES_FILES, WAIT_AT_FILE);
	collectives->at_file.needs_only_some = true;
}

/* ---- Threads */

static void begin_team(struct collectives *collectives, const struct event *event)
{
	struct arrival arrival =
		arrival_at(event, event->thread.group, SERIES_BLOCKING, WAIT_FOR_START);

	arrival.is_root = collectives->forked_at != UNKNOWN;
	arrival.head.order = arrival.arrived =
		arrival.is_root ? collectives->forked_at : event->time;
	arrival.since = collectives->idle_since;
	/* After a cancellation, members differ in the barriers that they have been to. */
	arrival.head.begins_round = true;
	keep(collectives, &arrival);
	g_ptr_array_add(collectives->teams, (void *)event->thread.group);
	collectives->forked_at = UNKNOWN;
}

static void leave_team_barrier(struct collectives *collectives, const struct event *event)
{
	const GPtrArray *teams = collectives->teams;
	struct arrival arrival = arrival_at(event, teams->len ? teams->pdata[teams->len - 1] : NULL,
					    SERIES_BLOCKING, WAIT_OPENMP_BARRIER);

	arrival.since += collectives->task_time;
	arrival.arrived = MAX(arrival.arrived, collectives->tasks_ended);
	collectives->task_time = 0;
	keep(collectives, &arrival);
}

/* A barrier in shared memory has the same place in a page wherever that is mapped. */
static uint32_t group_of_barrier(struct collectives *collectives, const struct process *process,
				 uint64_t object)
{
	void *key = GSIZE_TO_POINTER(object & OBJECT_SHARED_BIT
					     ? OBJECT_SHARED_BIT |
						       (uint64_t)g_str_hash(process->host) << 16 |
						       object % SMALLEST_PAGE
					     : object ^ (uint64_t)process->index << 47);
	uint32_t group = GPOINTER_TO_UINT(g_hash_table_lookup(collectives->barriers, key));

	if (!group) {
		group = collectives->run->trace->communicators->len * SERIES_COUNT +
			g_hash_table_size(collectives->barriers) + 1;
		g_hash_table_insert(collectives->barriers, key, GUINT_TO_POINTER(group));
	}
	return group;
}

static void leave_thread_barrier(struct collectives *collectives, const struct event *event)
{
	struct wait_object wait = event->leave.wait;
	struct arrival arrival = arrival_at(event, NULL, SERIES_BLOCKING, WAIT_THREAD_BARRIER);

	arrival.head.group = group_of_barrier(collectives, event->location->process, wait.object);
	arrival.size = wait.barrier_threads;
	arrival.object = wait.object;
	keep(collectives, &arrival);
}

static void leave_call(struct collectives *collectives, const struct event *event)
{
	const struct call_node *node = run_node(collectives->run, event);

	if (event->frame->depth &&
	    calltree_node(collectives->run->tree, event->frame[-1].tag)->place->kind ==
		    CALL_TEAM_BARRIER) {
		collectives->task_time += event->time - event->frame->entered;
		collectives->tasks_ended = event->time;
	}
	if (node->place->kind == CALL_TEAM_BARRIER) {
		leave_team_barrier(collectives, event);
	} else if (event->leave.wait.barrier_threads) {
		leave_thread_barrier(collectives, event);
	} else if (collectives->at_file.size && collectives->at_file.node == node->id) {
		collectives->at_file.left = event->time;
		keep(collectives, &collectives->at_file);
		collectives->at_file.size = 0;
	}
}

static void begin_thread(struct collectives *collectives, const struct location *location)
{
	collectives->location = location;
	collectives->forked_at = UNKNOWN;
	collectives->idle_since = collectives->task_time = collectives->tasks_ended =
		collectives->at_file.size = 0;
	g_hash_table_remove_all(collectives->postings);
	g_ptr_array_set_size(collectives->teams, 0);
}

void collectives_add(struct collectives *collectives, const struct event *event)
{
	if (event->location != collectives->location)
		begin_thread(collectives, event->location);

	if (event->kind == EVENT_LEAVE) {
		leave_call(collectives, event);
	} else if (event->kind == EVENT_COLLECTIVE && event->frame) {
		add_collective(collectives, event);
	} else if (event->kind == EVENT_COLLECTIVE_POSTED && event->frame) {
		post_collective(collectives, event);
	} else if (event->kind == EVENT_IO_BEGIN || event->kind == EVENT_IO_OPEN) {
		begin_file_call(collectives, event);
	} else if (event->kind == EVENT_TEAM_FORK) {
		collectives->forked_at = event->time;
	} else if (event->kind == EVENT_TEAM_BEGIN) {
		begin_team(collectives, event);
	} else if (event->kind == EVENT_TEAM_END && collectives->teams->len) {
		g_ptr_array_set_size(collectives->teams, (int)collectives->teams->len - 1);
		collectives->idle_since = event->time;
	}
}

/* ---- Bringing the members of each meeting together */

static void judge(void *arrivals, guint count, void *data)
{
	struct collectives *collectives = data;

	collectives->incomplete += count < ((const struct arrival *)arrivals)->size;
	meeting_judge(collectives->waits, collectives->dependencies, arrivals, count);
}

static struct stay stay_of(const void *record)
{
	const struct arrival *arrival = record;

	return (struct stay){ arrival->left, arrival->size };
}

/* Where the trace has gaps, members differ in how many meetings they have been to. */
static bool is_found_by_overlap(const struct run *run, const struct arrival *arrival)
{
	return arrival->kind == WAIT_THREAD_BARRIER ||
	       (run->has_gaps && wait_kind_is_meeting(arrival->kind) && !arrival->needs_only_some);
}

static void sort_arrival(const void *record, void *data)
{
	struct collectives *collectives = data;
	struct arrival arrival = *(const struct arrival *)record;

	if (is_found_by_overlap(collectives->run, &arrival))
		sorter_add(collectives->overlapping, &arrival);
	else
		meetings_add(collectives->counted, &arrival.head);
}

bool collectives_finish(struct collectives *collectives, GError **error)
{
	if (!tape_play_backwards(collectives->arrivals, sort_arrival, collectives, error) ||
	    !meetings_match(collectives->counted, judge, collectives, error))
		return false;

	uint64_t dropped = overlaps_match(collectives->overlapping, sizeof(struct arrival), stay_of,
					  judge, collectives);
	collectives->incomplete += dropped;
	return sorter_check(collectives->overlapping, error);
}

static void send_arrival(const void *record, void *share)
{
	struct arrival arrival;

	delivery_next(&((struct share *)share)->delivery, record, &arrival, sizeof arrival);
}

void collectives_share(struct collectives *collectives, struct share *share)
{
	struct arrival arrival;

	if (!share_receives(share))
		tape_play_backwards(collectives->arrivals, send_arrival, share,
				    share->delivery.error ? NULL : &share->delivery.error);
	while (delivery_next(&share->delivery, NULL, &arrival, sizeof arrival)) {
		share_node_id(share, &arrival.node);
		share_node_id(share, &arrival.posting_node);
		if (arrival.kind == WAIT_THREAD_BARRIER)
			arrival.head.group = group_of_barrier(
				collectives,
				run_location(collectives->run, arrival.location)->process,
				arrival.object);
		tape_add(collectives->arrivals, &arrival);
	}
}
