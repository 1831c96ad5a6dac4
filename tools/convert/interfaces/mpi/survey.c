#include "tools/convert/interfaces/mpi/survey.h"

#include "tools/base/message.h"
#include "tools/convert/interfaces/mpi/pairing.h"
#include "tools/convert/interfaces/mpi/state.h"
#include "tools/spool/reader.h"

/* Numbers of instances on a world, beyond those that are counted. */
#define INSTANCE_INIT UINT64_MAX
#define INSTANCE_FINALIZE (UINT64_MAX - 1)

struct survey {
	struct mpi_state *state;
	struct sorter *ends, *parts;
	GHashTable *with_gaps; /* Processes whose sends and collectives cannot be counted. */

	/* Of the process being read: */
	const struct process *process;
	const struct mpi_rank *rank;
	bool has_gaps;
	GHashTable *posted;  /* The time of each open receive, by its request. */
	GArray *collectives; /* struct collective_part, not yet numbered. */
	uint32_t stream;
	int64_t collective_began; /* Or -1. */
};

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
	struct message_end end = { .time = time_of(survey, record),
				   .clock = own->clock,
				   .stream = survey->stream,
				   .is_receive = record->kind >= EVENT_MPI_RECEIVE };
	void *posted = GSIZE_TO_POINTER(end.time);

	if (record->kind == EVENT_MPI_RECEIVE_DONE &&
	    !g_hash_table_steal_extended(survey->posted, GUINT_TO_POINTER(message.request), NULL,
					 &posted))
		posted = GSIZE_TO_POINTER(end.time);
	/* A lost receive only pairs later ones with earlier sends, which is still true. */
	if (!peer || !peer->spool || peer->clock == own->clock ||
	    (survey->has_gaps && !end.is_receive))
		return;
	end.posted = (int64_t)GPOINTER_TO_SIZE(posted);
	end.channel.major = (uint64_t)(end.is_receive ? peer : own)->rank << 32 |
			    (uint64_t)(end.is_receive ? own : peer)->rank;
	end.channel.minor = (uint64_t)comm->object->serial << 32 | message.tag;
	sorter_add(survey->ends, &end);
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

	survey->collective_began = -1;
	if (!comm || !comm->object->groups[0] || comm->object->groups[1] || part.begin < 0)
		return;
	part.instance.major = comm->object->serial;
	find_roles(&part, collective,
		   mpi_peer(survey->state, survey->rank, comm, collective->root) ==
			   survey->process);
	if (collective->operation < OPERATION_CREATE_HANDLE) {
		if (!survey->has_gaps)
			g_array_append_val(survey->collectives, part);
	} else if (collective->object == OBJECT_COMM_WORLD &&
		   (collective->created == OBJECT_COMM_WORLD ||
		    collective->operation == OPERATION_DESTROY_HANDLE)) {
		part.instance.minor = collective->created ? INSTANCE_INIT : INSTANCE_FINALIZE;
		sorter_add(survey->parts, &part);
	}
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

static int by_communicator_and_time(const void *left, const void *right)
{
	const struct collective_part *a = left, *b = right;

	if (a->instance.major != b->instance.major)
		return a->instance.major < b->instance.major ? -1 : 1;
	return (a->begin > b->begin) - (a->begin < b->begin);
}

/* All members call a communicator's blocking collectives in one order. */
static void number_collectives(struct survey *survey)
{
	struct collective_part *parts = (struct collective_part *)survey->collectives->data;

	g_array_sort(survey->collectives, by_communicator_and_time);
	for (guint i = 0; i < survey->collectives->len; i++) {
		if (i && parts[i].instance.major == parts[i - 1].instance.major)
			parts[i].instance.minor = parts[i - 1].instance.minor + 1;
		if (parts[i].gives || parts[i].takes)
			sorter_add(survey->parts, &parts[i]);
	}
	g_array_set_size(survey->collectives, 0);
}

static void read_events(struct survey *survey, const struct process *process)
{
	survey->process = process;
	survey->rank = process->state[TRANSLATOR_mpi];
	survey->has_gaps = g_hash_table_contains(survey->with_gaps, process);
	survey->stream = 0;
	mpi_scan(process, take_event, survey);
	number_collectives(survey);
	g_hash_table_remove_all(survey->posted);
}

static void define(const struct record *record, void *data)
{
	struct survey *survey = data;
	const uint32_t *interfaces = record_as(record, uint32_t);

	if (translator_of_kind(record->kind) == TRANSLATOR_mpi)
		mpi_translator.define(survey->state, (struct process *)survey->process, record);
	else if (record->kind == DEFINE_PARTIAL && interfaces && (*interfaces & INTERFACE_MPI))
		g_hash_table_add(survey->with_gaps, (void *)survey->process);
}

/* The real processes get their definitions only once their times are right, so these stand in. */
static void add_stand_in(struct survey *survey, const struct process *original)
{
	struct conversion *conversion = survey->state->conversion;
	struct spool *spool = spool_open(original->spool->path, NULL);

	if (!spool)
		return;

	struct process *process = process_new(conversion, spool);
	process->clock = original->clock;
	process->timeline = original->timeline;
	process->start = original->start;
	g_ptr_array_add(conversion->processes, process);

	survey->process = process;
	spool_index(spool, false);
	spool_each_definition(spool, define, survey);
	if (mpi_lacks_events(process))
		g_hash_table_add(survey->with_gaps, process);
}

static uint32_t read_ranks(struct survey *survey, uint32_t first_clock)
{
	const GPtrArray *ranked = survey->state->ranked;
	bool found = false;

	for (guint i = 0; i < ranked->len; i++) {
		const struct process *process = ranked->pdata[i];

		if (!process->spool)
			continue;
		if (!found)
			first_clock = process->clock;
		found = true;
		read_events(survey, process);
	}
	return first_clock;
}

uint32_t mpi_survey(const struct conversion *conversion, struct evidence *evidence)
{
	g_autoptr(GPtrArray) stand_ins =
		g_ptr_array_new_with_free_func((GDestroyNotify)process_free);
	g_autoptr(GHashTable) with_gaps = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) posted = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) collectives = g_array_new(FALSE, FALSE, sizeof(struct collective_part));
	g_autoptr(GError) error = NULL;
	struct conversion draft = { .request = conversion->request, .processes = stand_ins };
	struct survey survey = { .state = mpi_translator.start(&draft),
				 .ends = sorter_new(sizeof(struct message_end)),
				 .parts = sorter_new(sizeof(struct collective_part)),
				 .with_gaps = with_gaps,
				 .posted = posted,
				 .collectives = collectives };

	for (guint i = 0; i < conversion->processes->len; i++)
		add_stand_in(&survey, conversion->processes->pdata[i]);
	mpi_translator.unify(survey.state);

	uint32_t reference = read_ranks(
		&survey, ((const struct process *)conversion->processes->pdata[0])->clock);
	pair_messages(survey.ends, evidence);
	pair_collectives(survey.parts, evidence);
	if (!sorter_check(survey.ends, &error) || !sorter_check(survey.parts, &error))
		message("the clocks are aligned by only some of the messages: %s", error->message);
	sorter_free(survey.ends);
	sorter_free(survey.parts);
	mpi_translator.finish(survey.state);
	return reference;
}
