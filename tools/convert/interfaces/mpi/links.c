/* Pairs the two sides of each spawn, connection or join. Neither side knows the other's ranks, so
 * they are matched by kind, sizes, port and time. Both sides' later definitions wait for that.
 * Spawns that these do not tell apart stay unpaired. */
#include "tools/convert/interfaces/mpi/state.h"

struct mpi_meeting {
	GPtrArray *ranks; /* Those that wait. */
	uint64_t port;    /* Or 0. */
	const char *host; /* Of the first rank, which also gives the times. */
	OTF2_TimeStamp since, until;
	bool ambiguous;
};

static int compare_ends(const void *a, const void *b, void *unused)
{
	const struct mpi_object *first = a, *second = b;

	if (first->meeting->until != second->meeting->until)
		return first->meeting->until < second->meeting->until ? -1 : 1;
	return first->serial < second->serial ? -1 : 1;
}

static struct mpi_meeting *meeting_new(const struct process *process, uint64_t since,
				       uint64_t until)
{
	struct mpi_meeting meeting = {
		.ranks = g_ptr_array_new(),
		.host = process->host,
		.since = process_time(process, since),
		.until = process_time(process, until),
	};

	return g_memdup(&meeting, sizeof meeting);
}

bool mpi_resolve_link(struct mpi_state *state, struct mpi_rank *rank, const struct record *record,
		      GSequence *waiting)
{
	const struct mpi_link_definition *definition =
		record_as(record, struct mpi_link_definition);
	struct mpi_object *group =
		definition ? mpi_object(rank, definition->group, MPI_OBJECT_GROUP) : NULL;

	if (!group)
		return true;

	struct mpi_identity identity = { .type = MPI_OBJECT_LINK,
					 .origin = definition->kind,
					 .tag = definition->far_size,
					 .groups = { group->serial } };
	struct mpi_object *link = mpi_object_join(state, rank, identity);

	mpi_view_add(rank, definition->id, link, 0);
	if (!link->groups[0]) {
		link->groups[0] = group;
		link->meeting = meeting_new(rank->process, definition->since, definition->until);
		g_sequence_insert_sorted(waiting, link, compare_ends, NULL);
	}
	if (!link->meeting)
		return true;
	if (definition->port)
		link->meeting->port = definition->port;
	g_ptr_array_add(link->meeting->ranks, rank);
	return false;
}

static bool overlap(const struct mpi_meeting *one, const struct mpi_meeting *other)
{
	return one->since <= other->until && other->since <= one->until;
}

static bool may_pair(const struct mpi_object *a, const struct mpi_object *b)
{
	uint32_t partner = a->identity.origin == LINK_JOIN ? LINK_JOIN : a->identity.origin ^ 1;
	const struct mpi_meeting *one = a->meeting, *other = b->meeting;

	if (b->identity.origin != partner || a->groups[0] == b->groups[0] ||
	    a->identity.tag != b->groups[0]->members->len ||
	    b->identity.tag != a->groups[0]->members->len)
		return false;
	if (one->port && other->port && one->port != other->port)
		return false;
	/* The clocks of two hosts may still be far apart. */
	return !g_str_equal(one->host, other->host) || overlap(one, other);
}

/* Marks both sides of a spawn as ambiguous, with their rivals, if either could be another's. */
static void mark_rivals(GSequence *waiting, struct mpi_object *parents, struct mpi_object *children)
{
	for (GSequenceIter *place = g_sequence_get_begin_iter(waiting);
	     !g_sequence_iter_is_end(place); place = g_sequence_iter_next(place)) {
		struct mpi_object *rival = g_sequence_get(place);
		bool same_host = g_str_equal(rival->meeting->host, parents->meeting->host);

		if (rival != parents && rival != children &&
		    overlap(rival->meeting, parents->meeting) &&
		    (may_pair(children, rival) || (same_host && may_pair(parents, rival))))
			rival->meeting->ambiguous = parents->meeting->ambiguous =
				children->meeting->ambiguous = true;
	}
}

static void settle(GSequenceIter *place, struct mpi_object *far_group, GQueue *ready)
{
	struct mpi_object *link = g_sequence_get(place);
	struct mpi_meeting *meeting = link->meeting;

	g_sequence_remove(place);
	link->groups[1] = far_group;
	link->meeting = NULL;
	for (unsigned i = 0; i < meeting->ranks->len; i++)
		g_queue_push_tail(ready, meeting->ranks->pdata[i]);
	g_ptr_array_unref(meeting->ranks);
	g_free(meeting);
}

/* The earliest link cannot be waiting for a later one, so it has its partner now or never. */
void mpi_settle_links(GSequence *waiting, GQueue *ready)
{
	GSequenceIter *first = g_sequence_get_begin_iter(waiting);
	struct mpi_object *link = g_sequence_get(first);

	for (GSequenceIter *place = g_sequence_iter_next(first); !g_sequence_iter_is_end(place);
	     place = g_sequence_iter_next(place)) {
		struct mpi_object *partner = g_sequence_get(place);

		if (!may_pair(link, partner))
			continue;
		if (link->identity.origin == LINK_SPAWN)
			mark_rivals(waiting, link, partner);
		else if (link->identity.origin == LINK_SPAWNED)
			mark_rivals(waiting, partner, link);
		if (link->meeting->ambiguous || partner->meeting->ambiguous)
			break;
		settle(first, partner->groups[0], ready);
		settle(place, link->groups[0], ready);
		return;
	}
	settle(first, NULL, ready);
}
