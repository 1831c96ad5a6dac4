#include "tools/convert/interfaces/mpi/survey.h"

#include "tools/base/collections.h"
#include "tools/base/message.h"
#include "tools/base/router.h"
#include "tools/convert/core/catalogue.h"
#include "tools/convert/interfaces/mpi/state.h"
#include "tools/match/channels.h"
#include "tools/match/meetings.h"

enum {
	/* A collective on more clocks ties each only to the first, or the work would be quadratic.
	 */
	MOST_CLOCKS_IN_PAIRS = 16
};

/* A communicator has these series of meetings. All but the first survive a gap in the events. */
enum series {
	SERIES_COLLECTIVES,
	SERIES_INIT,
	SERIES_FINALIZE,
	SERIES_MARKS,
	SERIES_COUNT
};

struct message_end {
	struct channel_end head;
	struct reading reading;
};

struct collective_part {
	struct attendance head;
	int64_t begin, end;
	uint32_t clock;
	uint16_t operation;
	bool gives; /* Every member that takes must wait until this one has begun. */
	bool takes;
};

struct survey {
	const struct mpi_state *state;
	struct router *ends;
	struct meetings *meetings;

	/* Of the process being read: */
	const struct process *process;
	const struct mpi_rank *rank;
	bool has_gaps;       /* Its sends and collectives cannot be counted. */
	bool receivers_race; /* Several of its threads receive. */
	GHashTable *posted;  /* The time of each open receive, by its request. */
	uint32_t stream;
	int64_t collective_began; /* Or -1. */
};

/* ---- Reading */

static int64_t time_of(const struct survey *survey, const struct record *record)
{
	uint64_t time =
		process_time(survey->process, record->ticks) - survey->process->timeline.origin;

	return (int64_t)MIN(time, UINT64_C(1) << 60);
}

static void take_message(struct survey *survey, const struct record *record)
{
	struct mpi_message message = mpi_read_message(record);
	const struct mpi_view *comm = mpi_view(survey->rank, message.comm, MPI_OBJECT_COMM);
	const struct process *own = survey->process;
	const struct process *peer =
		comm ? mpi_peer(survey->state, survey->rank, comm, message.peer) : NULL;
	struct message_end end = { .head.is_send = record->kind < EVENT_MPI_RECEIVE,
				   .reading = { own->clock, time_of(survey, record) } };
	const struct process *sender = end.head.is_send ? own : peer;
	const struct process *receiver = end.head.is_send ? peer : own;
	void *posted;

	/* Threads race between reading the clock and posting. What holds then is only that the Nth
	 * receive to end did so after N sends. */
	if (record->kind != EVENT_MPI_RECEIVE_DONE ||
	    !hash_take(survey->posted, GUINT_TO_POINTER(message.request), NULL, &posted) ||
	    survey->receivers_race)
		posted = GSIZE_TO_POINTER(end.reading.time);
	/* A lost receive only pairs later ones with earlier sends, which is still true. */
	if (!peer || !peer->traced || peer->clock == own->clock ||
	    (survey->has_gaps && end.head.is_send))
		return;
	end.head.channel = (struct channel_id){ comm->object->serial, (uint32_t)sender->rank,
						(uint32_t)receiver->rank, message.tag };
	/* The two clocks may be far apart, so one channel at a time keeps the fewest waiting. */
	end.head.key =
		(struct sort_key){ channel_hash(&end.head.channel), GPOINTER_TO_SIZE(posted) };
	router_add(survey->ends, receiver->converter, &end);
}

/* Only where the result depends on it must a member wait for another. */
static void find_roles(struct collective_part *part, const struct mpi_collective *collective,
		       bool is_root)
{
	bool has_data = collective->sent || collective->received;

	switch (collective->operation) {
	case OPERATION_BARRIER:
	case OPERATION_CREATE_HANDLE:
	case OPERATION_DESTROY_HANDLE:
		part->gives = part->takes = true;
		break;
	case OPERATION_ALLREDUCE:
		part->gives = part->takes = has_data;
		break;
	case OPERATION_ALLGATHER:
	case OPERATION_ALLTOALL:
		/* On a communicator that may have a topology, these may be among neighbours. */
		part->gives = part->takes = has_data && collective->object == OBJECT_COMM_WORLD;
		break;
	case OPERATION_BCAST:
	case OPERATION_SCATTER:
		part->gives = is_root;
		part->takes = has_data;
		break;
	case OPERATION_REDUCE:
	case OPERATION_GATHER:
		part->gives = has_data;
		part->takes = is_root;
		break;
	default:
		break;
	}
}

static void take_collective(struct survey *survey, const struct record *record,
			    const struct mpi_collective *collective)
{
	const struct mpi_view *comm = mpi_view(survey->rank, collective->object, MPI_OBJECT_COMM);
	struct collective_part part = { .begin = survey->collective_began,
					.end = time_of(survey, record),
					.clock = survey->process->clock,
					.operation = (uint16_t)collective->operation };
	enum series series = SERIES_COLLECTIVES;

	survey->collective_began = -1;
	if (!comm || !comm->object->groups[0] || comm->object->groups[1] || part.begin < 0)
		return;
	if (collective->object == OBJECT_COMM_WORLD && collective->created == OBJECT_COMM_WORLD)
		series = SERIES_INIT;
	else if (collective->object == OBJECT_COMM_WORLD &&
		 collective->operation == OPERATION_DESTROY_HANDLE)
		series = SERIES_FINALIZE;
	else if (collective->operation >= OPERATION_CREATE_HANDLE || survey->has_gaps)
		return;
	part.head = (struct attendance){ .group = comm->object->serial * SERIES_COUNT + series,
					 .member = (uint32_t)survey->process->rank,
					 .order = (uint64_t)part.begin };
	find_roles(&part, collective,
		   mpi_peer(survey->state, survey->rank, comm, collective->root) ==
			   survey->process);
	meetings_add(survey->meetings, &part.head);
}

static void take_event(void *data, uint32_t stream, const struct record *record)
{
	struct survey *survey = data;
	const struct mpi_step *step = record_as(record, struct mpi_step);

	if (stream != survey->stream)
		survey->collective_began = -1;
	survey->stream = stream;
	if (record->kind >= EVENT_MPI_SEND && record->kind <= EVENT_MPI_RECEIVE_DONE)
		take_message(survey, record);
	else if (record->kind == EVENT_MPI_RECEIVE_START_SHORT ||
		 (record->kind == EVENT_MPI_RECEIVE_START && step))
		g_hash_table_insert(survey->posted,
				    GUINT_TO_POINTER(step ? step->request : record->argument),
				    GSIZE_TO_POINTER(time_of(survey, record)));
	else if (record->kind == EVENT_MPI_COLLECTIVE_BEGIN)
		survey->collective_began = time_of(survey, record);
	else if (record->kind == EVENT_MPI_COLLECTIVE_END &&
		 record_as(record, struct mpi_collective))
		take_collective(survey, record, record->payload);
}

static void note_receiver(void *data, uint32_t stream, const struct record *record)
{
	struct survey *survey = data;

	if (record->kind != EVENT_MPI_RECEIVE && record->kind != EVENT_MPI_RECEIVE_DONE)
		return;
	survey->receivers_race |= survey->stream && survey->stream != stream;
	survey->stream = stream;
}

/* The first is MPI_Init. The later ones are counted off, which a pause may have upset. */
static void read_marks(struct survey *survey)
{
	const GArray *marks = survey->rank->clock_marks;
	const struct mpi_view *world = mpi_view(survey->rank, OBJECT_COMM_WORLD, MPI_OBJECT_COMM);

	for (guint i = 0; world && i < marks->len; i++) {
		const struct mpi_clock_mark *mark = &g_array_index(marks, struct mpi_clock_mark, i);
		struct collective_part part = {
			{ .group = world->object->serial * SERIES_COUNT + SERIES_MARKS,
			  .member = (uint32_t)survey->process->rank,
			  .order = i },
			time_of(survey, &(struct record){ .ticks = mark->begin }),
			time_of(survey, &(struct record){ .ticks = mark->end }),
			survey->process->clock,
			OPERATION_BARRIER,
			true,
			true
		};
		meetings_add(survey->meetings, &part.head);
		if (survey->process->catalogue->has_unrecorded_mpi_calls)
			return;
	}
}

static void read_events(struct survey *survey, const struct process *process)
{
	const struct catalogue *catalogue = process->catalogue;

	survey->process = process;
	survey->rank = process->state[TRANSLATOR_mpi];
	survey->has_gaps = (catalogue->partial & INTERFACE_MPI) || mpi_lacks_events(process);
	survey->receivers_race = false;
	survey->stream = 0;
	if (process->tracks->len > 1 + g_hash_table_size(catalogue->mpi_streams))
		mpi_scan(process, note_receiver, survey);
	survey->stream = 0;
	mpi_scan(process, take_event, survey);
	read_marks(survey);
	g_hash_table_remove_all(survey->posted);
}

/* ---- Ordering */

static void order_message(const void *sent, const void *received, void *evidence)
{
	const struct message_end *send = sent, *receive = received;

	if (send && receive)
		evidence_add(evidence, send->reading, receive->reading);
}

/* The members of a collective that read one clock. */
struct delegation {
	uint32_t clock;
	int64_t last_to_give, first_to_leave; /* INT64_MIN and INT64_MAX for none. */
};

static int by_clock(const void *left, const void *right)
{
	const struct collective_part *a = left, *b = right;

	return (a->clock > b->clock) - (a->clock < b->clock);
}

static GArray *group_by_clock(struct collective_part *parts, guint count)
{
	GArray *delegations = g_array_new(FALSE, FALSE, sizeof(struct delegation));

	qsort(parts, count, sizeof *parts, by_clock);
	for (guint i = 0; i < count;) {
		struct delegation own = { parts[i].clock, INT64_MIN, INT64_MAX };

		for (; i < count && parts[i].clock == own.clock; i++) {
			if (parts[i].gives)
				own.last_to_give = MAX(own.last_to_give, parts[i].begin);
			if (parts[i].takes)
				own.first_to_leave = MIN(own.first_to_leave, parts[i].end);
		}
		g_array_append_val(delegations, own);
	}
	return delegations;
}

static void order(const struct delegation *giver, const struct delegation *taker,
		  struct evidence *evidence)
{
	if (giver->last_to_give != INT64_MIN && taker->first_to_leave != INT64_MAX)
		evidence_add(evidence, (struct reading){ giver->clock, giver->last_to_give },
			     (struct reading){ taker->clock, taker->first_to_leave });
}

static void order_collective(void *records, guint count, void *evidence)
{
	struct collective_part *parts = records;

	for (guint i = 1; i < count; i++)
		if (parts[i].operation != parts[0].operation)
			return;

	g_autoptr(GArray) delegations = group_by_clock(parts, count);
	const struct delegation *all = (const struct delegation *)delegations->data;
	guint hubs = delegations->len <= MOST_CLOCKS_IN_PAIRS ? delegations->len : 1;

	for (guint hub = 0; hub < hubs; hub++) {
		for (guint other = hub + 1; other < delegations->len; other++) {
			order(&all[hub], &all[other], evidence);
			order(&all[other], &all[hub], evidence);
		}
	}
}

void mpi_order_events(void *data, struct evidence *evidence)
{
	static const struct channel_rules rules = { sizeof(struct message_end), order_message };
	const struct mpi_state *state = data;
	const struct ranks *ranks = state->conversion->ranks;
	g_autoptr(GHashTable) posted = g_hash_table_new(NULL, NULL);
	g_autoptr(GError) error = NULL;
	struct survey survey = { state, router_new(ranks, sizeof(struct message_end)),
				 meetings_new(ranks, sizeof(struct collective_part)),
				 .posted = posted };

	for (guint i = 0; i < state->ranked->len; i++)
		if (((const struct process *)state->ranked->pdata[i])->spool)
			read_events(&survey, state->ranked->pdata[i]);
	channels_match(router_deliver(survey.ends), &rules, evidence);
	if (!meetings_match(survey.meetings, order_collective, evidence, &error) ||
	    !router_check(survey.ends, &error))
		message("the clocks are aligned by only some of the messages: %s", error->message);
	router_free(survey.ends);
	meetings_free(survey.meetings);
}
