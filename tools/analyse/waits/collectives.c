#include "tools/analyse/waits/collectives.h"

#include "tools/analyse/causes/critical_path.h"
#include "tools/analyse/waits/waits.h"
#include "tools/base/sorter.h"

enum pattern {
	PATTERN_OTHER, /* Not analysed. */
	PATTERN_BARRIER,
	PATTERN_NXN,
	PATTERN_BROADCAST,
	PATTERN_REDUCE,
	PATTERN_TEAM_BARRIER,
	PATTERN_TEAM_START
};

/* One member's part in one meeting. */
struct arrival {
	struct sort_key key; /* `major` is its time of entry. */
	uint64_t left;
	uint64_t busy; /* Time inside the call that it spent on tasks. */
	uint32_t communicator, location, node;
	uint8_t pattern;
	bool is_root, sends, receives;
};

/* The nth meeting on a communicator. */
struct meeting {
	uint64_t number;
	uint32_t communicator;
	GArray *arrivals; /* In order of entry. */
	uint64_t first_left;
};

struct collectives {
	struct analysis *analysis;
	struct sorter *arrivals;
	uint64_t incomplete;

	/* The thread being read: */
	const struct location *location;
	GPtrArray *teams;   /* Those that it is in, the innermost last. */
	uint64_t forked_at; /* UNKNOWN unless its next team is its own. */
	uint64_t task_time;
};

struct collectives *collectives_new(struct analysis *analysis)
{
	struct collectives *collectives = g_new0(struct collectives, 1);

	collectives->analysis = analysis;
	collectives->arrivals = sorter_new(sizeof(struct arrival));
	collectives->teams = g_ptr_array_new();
	return collectives;
}

void collectives_free(struct collectives *collectives)
{
	sorter_free(collectives->arrivals);
	g_ptr_array_unref(collectives->teams);
	g_free(collectives);
}

uint64_t collectives_incomplete(const struct collectives *collectives)
{
	return collectives->incomplete;
}

/* ---- Collecting */

static enum pattern pattern_of(OTF2_CollectiveOp operation)
{
	switch (operation) {
	case OTF2_COLLECTIVE_OP_BARRIER:
		return PATTERN_BARRIER;
	case OTF2_COLLECTIVE_OP_ALLREDUCE:
	case OTF2_COLLECTIVE_OP_ALLGATHER:
	case OTF2_COLLECTIVE_OP_ALLGATHERV:
	case OTF2_COLLECTIVE_OP_ALLTOALL:
	case OTF2_COLLECTIVE_OP_REDUCE_SCATTER:
	case OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK:
		return PATTERN_NXN;
	case OTF2_COLLECTIVE_OP_BCAST:
	case OTF2_COLLECTIVE_OP_SCATTER:
	case OTF2_COLLECTIVE_OP_SCATTERV:
		return PATTERN_BROADCAST;
	case OTF2_COLLECTIVE_OP_REDUCE:
	case OTF2_COLLECTIVE_OP_GATHER:
	case OTF2_COLLECTIVE_OP_GATHERV:
		return PATTERN_REDUCE;
	default:
		return PATTERN_OTHER;
	}
}

static struct arrival arrival_at(const struct event *event, const struct communicator *group,
				 enum pattern pattern, uint64_t entered)
{
	return (struct arrival){
		.key = { entered },
		.left = event->time,
		.communicator = group->index,
		.location = event->location->index,
		.node = event->frame ? event->frame->tag : 0,
		.pattern = pattern,
		.sends = true,
		.receives = true,
	};
}

static void add_collective(struct collectives *collectives, const struct event *event)
{
	const struct frame *frame = event->frame;
	enum pattern pattern = pattern_of(event->collective.operation);

	if (!event->collective.blocking)
		analysis_node(collectives->analysis, event)->place->may_wait_unseen = true;
	if (!event->collective.blocking || pattern == PATTERN_OTHER || !frame ||
	    event->collective.communicator->size < 2)
		return;

	struct arrival arrival =
		arrival_at(event, event->collective.communicator, pattern, frame->entered);
	arrival.is_root = event->collective.root == event->location->process;
	if (pattern != PATTERN_BARRIER) {
		arrival.sends = event->collective.sent > 0;
		arrival.receives = event->collective.received > 0;
	}
	/* A neighbourhood collective may be recorded as a full one, but is no meeting of all. */
	if (!g_str_has_prefix(frame->region->name, "MPI_Neighbor"))
		sorter_add(collectives->arrivals, &arrival);
}

static void begin_team(struct collectives *collectives, const struct event *event)
{
	const struct communicator *team = event->thread.group;
	bool is_own = collectives->forked_at != UNKNOWN;

	g_ptr_array_add(collectives->teams, (void *)team);
	if (team && team->size > 1) {
		struct arrival arrival = arrival_at(event, team, PATTERN_TEAM_START,
						    is_own ? collectives->forked_at : event->time);

		arrival.is_root = is_own;
		sorter_add(collectives->arrivals, &arrival);
	}
	collectives->forked_at = UNKNOWN;
}

static void leave_call(struct collectives *collectives, const struct event *event)
{
	const struct call_node *node = analysis_node(collectives->analysis, event);
	GPtrArray *teams = collectives->teams;

	if (node->parent->place->kind == CALL_TEAM_BARRIER)
		collectives->task_time += event->time - event->frame->entered;
	if (node->place->kind != CALL_TEAM_BARRIER)
		return;

	const struct communicator *team = teams->len ? teams->pdata[teams->len - 1] : NULL;
	if (team && team->size > 1) {
		struct arrival arrival =
			arrival_at(event, team, PATTERN_TEAM_BARRIER, event->frame->entered);

		arrival.busy = collectives->task_time;
		sorter_add(collectives->arrivals, &arrival);
	}
	collectives->task_time = 0;
}

void collectives_add(struct collectives *collectives, const struct event *event)
{
	if (event->location != collectives->location) {
		collectives->location = event->location;
		collectives->forked_at = UNKNOWN;
		g_ptr_array_set_size(collectives->teams, 0);
	}

	if (event->kind == EVENT_LEAVE)
		leave_call(collectives, event);
	else if (event->kind == EVENT_COLLECTIVE)
		add_collective(collectives, event);
	else if (event->kind == EVENT_TEAM_FORK)
		collectives->forked_at = event->time;
	else if (event->kind == EVENT_TEAM_BEGIN)
		begin_team(collectives, event);
	else if (event->kind == EVENT_TEAM_END && collectives->teams->len)
		g_ptr_array_set_size(collectives->teams, collectives->teams->len - 1);
}

/* ---- Waits */

/* Those members of a meeting that others may have waited for. Each may be NULL. */
struct key_members {
	const struct arrival *root, *last_sender, *first_contributor, *last_contributor;
};

static struct key_members find_key_members(const GArray *arrivals)
{
	struct key_members found = { 0 };

	for (guint i = 0; i < arrivals->len; i++) {
		const struct arrival *arrival = &g_array_index(arrivals, struct arrival, i);

		if (arrival->is_root)
			found.root = arrival;
		if (arrival->sends)
			found.last_sender = arrival;
		if (!arrival->sends || arrival->is_root)
			continue;
		found.last_contributor = arrival;
		if (!found.first_contributor)
			found.first_contributor = arrival;
	}
	return found;
}

static void depend(struct analysis *analysis, const struct arrival *waiter,
		   const struct arrival *cause)
{
	if (cause && cause->key.major > waiter->key.major + waiter->busy &&
	    cause->key.major <= waiter->left)
		critical_path_depend(analysis->critical_path, waiter->location, cause->key.major,
				     cause->location, cause->key.major);
}

/* If not, the clocks disagree, or a gap in the trace has paired the calls of different meetings. */
static bool came_in_time(const struct analysis *analysis, const struct arrival *cause,
			 const struct arrival *waiter)
{
	return cause &&
	       cause->key.major <= waiter->left + waits_clock_doubt(analysis, waiter->location,
								    cause->location);
}

static void charge(struct analysis *analysis, enum wait_kind kind, const struct arrival *waiter,
		   const struct arrival *cause)
{
	if (!came_in_time(analysis, cause, waiter))
		return;

	struct wait wait = {
		.kind = kind,
		.moment = { waiter->key.major + waiter->busy, MIN(cause->key.major, waiter->left),
			    waiter->location },
		.node = waiter->node,
		.cause = cause->location,
		.cause_node = cause->node,
	};
	waits_add(analysis->waits, &wait);
	if (kind != WAIT_EARLY_REDUCE)
		depend(analysis, waiter, cause);
}

static void judge_member(struct analysis *analysis, const struct arrival *member,
			 const struct key_members *key)
{
	switch (member->pattern) {
	case PATTERN_BARRIER:
		charge(analysis, WAIT_AT_BARRIER, member, key->last_sender);
		break;
	case PATTERN_TEAM_BARRIER:
		charge(analysis, WAIT_OPENMP_BARRIER, member, key->last_sender);
		break;
	case PATTERN_NXN:
		charge(analysis, WAIT_AT_NXN, member, key->last_sender);
		break;
	case PATTERN_BROADCAST:
		charge(analysis, WAIT_LATE_BROADCAST, member, key->root);
		break;
	case PATTERN_REDUCE:
		/* The root is blamed for nothing past the first arrival, but needs the last. */
		if (member->is_root) {
			charge(analysis, WAIT_EARLY_REDUCE, member, key->first_contributor);
			depend(analysis, member, key->last_contributor);
		}
		break;
	case PATTERN_TEAM_START:
		if (!member->is_root && came_in_time(analysis, key->root, member))
			critical_path_depend(analysis->critical_path, member->location,
					     member->left, key->root->location,
					     key->root->key.major);
		break;
	default:
		break;
	}
}

static void judge_meeting(struct analysis *analysis, const struct meeting *meeting)
{
	struct key_members key = find_key_members(meeting->arrivals);

	for (guint i = 0; i < meeting->arrivals->len; i++) {
		const struct arrival *member = &g_array_index(meeting->arrivals, struct arrival, i);

		if (member->receives)
			judge_member(analysis, member, &key);
	}
}

/* ---- Bringing the members of each meeting together */

static guint hash_meeting(const void *key)
{
	const struct meeting *meeting = key;

	return (meeting->number + (meeting->number >> 32) * 1021) * 65599 + meeting->communicator;
}

static gboolean same_meeting(const void *left, const void *right)
{
	const struct meeting *a = left, *b = right;

	return a->number == b->number && a->communicator == b->communicator;
}

static void free_meeting(void *meeting)
{
	g_array_unref(((struct meeting *)meeting)->arrivals);
	g_free(meeting);
}

struct attendance {
	uint32_t communicator, member;
	uint64_t meetings;
};

static guint hash_attendance(const void *key)
{
	const struct attendance *attendance = key;

	return attendance->communicator * 65599 + attendance->member;
}

/* Any thread of a rank may stand for it. */
static uint64_t next_number(struct analysis *analysis, GHashTable *attendances,
			    const struct arrival *arrival)
{
	bool of_threads = arrival->pattern >= PATTERN_TEAM_BARRIER;
	const struct location *location = analysis_location(analysis, arrival->location);
	struct attendance wanted = { arrival->communicator,
				     of_threads ? location->index : location->process->index };
	struct attendance *attendance = g_hash_table_lookup(attendances, &wanted);

	if (!attendance) {
		attendance = g_memdup2(&wanted, sizeof(wanted));
		g_hash_table_add(attendances, attendance);
	}
	/* After a cancellation, members differ in the barriers that they have been to. Each team's
	 * start brings them into step again. */
	if (arrival->pattern == PATTERN_TEAM_START)
		attendance->meetings = (attendance->meetings | UINT32_MAX) + 1;
	return attendance->meetings++;
}

/* Where the trace has gaps, members differ in how many meetings they have been to. But if nobody
 * can leave before all have come, the members of one meeting are those that are inside at once. */
#define BY_OVERLAP UINT64_MAX

static bool is_found_by_overlap(const struct analysis *analysis, const struct arrival *arrival)
{
	return analysis->has_gaps &&
	       (arrival->pattern == PATTERN_BARRIER || arrival->pattern == PATTERN_NXN ||
		arrival->pattern == PATTERN_TEAM_BARRIER);
}

/* Drops the members that had left by the time of `arrival`. Returns whether there were any. */
static bool drop_departed(const struct analysis *analysis, struct meeting *meeting,
			  const struct arrival *arrival)
{
	struct arrival *members = (struct arrival *)meeting->arrivals->data;
	guint kept = 0, count = meeting->arrivals->len;

	if (meeting->first_left > arrival->key.major)
		return false;
	meeting->first_left = UINT64_MAX;
	for (guint i = 0; i < count; i++) {
		if (members[i].location == arrival->location ||
		    !came_in_time(analysis, arrival, &members[i]))
			continue;
		meeting->first_left = MIN(meeting->first_left, members[i].left);
		members[kept++] = members[i];
	}
	g_array_set_size(meeting->arrivals, kept);
	return kept < count;
}

static void arrive(struct collectives *collectives, GHashTable *meetings,
		   const struct arrival *arrival, uint64_t number)
{
	struct analysis *analysis = collectives->analysis;
	const struct communicator *group =
		analysis->trace->communicators->pdata[arrival->communicator];
	struct meeting wanted = { number, arrival->communicator, .first_left = UINT64_MAX };
	struct meeting *meeting = g_hash_table_lookup(meetings, &wanted);

	if (!meeting) {
		wanted.arrivals = g_array_new(FALSE, FALSE, sizeof(*arrival));
		meeting = g_memdup2(&wanted, sizeof(wanted));
		g_hash_table_add(meetings, meeting);
	}
	if (number == BY_OVERLAP)
		collectives->incomplete += drop_departed(analysis, meeting, arrival);
	meeting->first_left = MIN(meeting->first_left, arrival->left);
	g_array_append_vals(meeting->arrivals, arrival, 1);
	if (meeting->arrivals->len == group->size) {
		judge_meeting(analysis, meeting);
		g_hash_table_remove(meetings, meeting);
	}
}

static void judge_incomplete(void *key, void *meeting, void *analysis)
{
	judge_meeting(analysis, meeting);
}

bool collectives_finish(struct collectives *collectives, GError **error)
{
	struct analysis *analysis = collectives->analysis;
	/* An attendance is known by its first eight bytes. */
	g_autoptr(GHashTable) attendances =
		g_hash_table_new_full(hash_attendance, g_int64_equal, g_free, NULL);
	g_autoptr(GHashTable) meetings =
		g_hash_table_new_full(hash_meeting, same_meeting, free_meeting, NULL);

	for (const struct arrival *arrival; (arrival = sorter_next(collectives->arrivals));)
		arrive(collectives, meetings, arrival,
		       is_found_by_overlap(analysis, arrival)
			       ? BY_OVERLAP
			       : next_number(analysis, attendances, arrival));
	collectives->incomplete += g_hash_table_size(meetings);
	g_hash_table_foreach(meetings, judge_incomplete, analysis);
	return sorter_check(collectives->arrivals, error);
}
