#include "tests/support/spools/cluster.h"

#include "shim/format/mpi.h"
#include "tests/support/spools/builder.h"

#include <math.h>

#define START_UNIX_NS 1.7e18
#define UPTIME_NS 1e13
#define INIT_NS 1e6

enum {
	MAIN_STREAM = 1,
	POINT_WORK = 1,
	POINT_INIT = BUILDER_POINTS + 1,
	POINT_SEND,
	POINT_RECEIVE,
	POINT_ALLREDUCE,
	POINT_FINALIZE,
	GROUP_WORLD = OBJECT_FIRST_FREE,
	MESSAGE_BYTES = 64,
};

struct generator {
	const struct cluster_job *job;
	struct spool_builder builder;
	GRand *random;
	uint32_t rank;
	double offset, drift, wander; /* This host's. */
};

static double duration(const struct cluster_job *job)
{
	return 2 * INIT_NS + job->rounds * job->round_seconds * 1e9;
}

static struct clock_pair read_clocks(const struct generator *generator, double time)
{
	double shown = generator->offset + time * (1 + generator->drift) +
		       generator->wander * sin(2 * G_PI * time / duration(generator->job));
	uint64_t ticks = (uint64_t)(UPTIME_NS + shown);

	return (struct clock_pair){ ticks, ticks, (uint64_t)(START_UNIX_NS + shown) };
}

static struct spool_builder *at(struct generator *generator, double time)
{
	generator->builder.ticks = read_clocks(generator, time).ticks;
	return &generator->builder;
}

static double latency(const struct generator *generator)
{
	return CLUSTER_LATENCY_NS * g_rand_double_range(generator->random, 1, 5);
}

static void define_call(struct spool_builder *builder, uint32_t id, const char *name,
			enum role role)
{
	struct point_definition point = { .id = id, .region = id };
	union {
		struct call_definition call;
		char room[32];
	} named = { .room = "" };

	named.call.region = id;
	named.call.interface = INTERFACE_MPI;
	named.call.role = role;
	g_strlcpy(named.room + sizeof named.call, name, sizeof named - sizeof named.call);
	builder_record(builder, 0, DEFINE_CALL, &named, sizeof named);
	builder_record(builder, 0, DEFINE_POINT, &point, sizeof point);
}

static void define_world(struct generator *generator)
{
	struct spool_builder *builder = &generator->builder;
	struct mpi_world_definition world = { .rank = generator->rank,
					      .size = generator->job->ranks };
	struct {
		uint32_t id, run_count;
		struct mpi_run run;
	} group = { GROUP_WORLD, 1, { .stride = 1, .count = world.size } };
	struct mpi_comm_definition comm = { OBJECT_COMM_WORLD, ORIGIN_WORLD, .group = GROUP_WORLD };

	define_call(builder, POINT_INIT, "MPI_Init", ROLE_FUNCTION);
	define_call(builder, POINT_SEND, "MPI_Send", ROLE_POINT2POINT);
	define_call(builder, POINT_RECEIVE, "MPI_Recv", ROLE_POINT2POINT);
	define_call(builder, POINT_ALLREDUCE, "MPI_Allreduce", ROLE_COLL_ALL2ALL);
	define_call(builder, POINT_FINALIZE, "MPI_Finalize", ROLE_FUNCTION);
	builder_record(builder, 0, DEFINE_MPI_WORLD, &world, sizeof world);
	builder_record(builder, 0, DEFINE_MPI_GROUP, &group, sizeof group);
	builder_record(builder, 0, DEFINE_MPI_COMM, &comm, sizeof comm);
}

static void call_collective(struct generator *generator, uint32_t point, double begin, double end,
			    struct mpi_collective collective)
{
	collective.object = OBJECT_COMM_WORLD;
	collective.root = ROOT_NONE;
	builder_word(at(generator, begin), MAIN_STREAM, EVENT_ENTER, point);
	builder_record(at(generator, begin), MAIN_STREAM, EVENT_MPI_COLLECTIVE_BEGIN, &collective,
		       COLLECTIVE_BEGIN_SIZE);
	builder_record(at(generator, end), MAIN_STREAM, EVENT_MPI_COLLECTIVE_END, &collective,
		       sizeof collective);
	builder_word(at(generator, end), MAIN_STREAM, EVENT_LEAVE, point);
}

static void run_round(struct generator *generator, uint32_t round)
{
	const struct cluster_job *job = generator->job;
	double length = job->round_seconds * 1e9, start = INIT_NS + round * length;
	double sent = start + length / 2, received = sent + latency(generator);
	double reduced = start + length * 3 / 4;
	/* One end in each of the two forms, where the rank fits the small one. */
	struct mpi_message out = { OBJECT_COMM_WORLD, .peer = (generator->rank + 1) % job->ranks,
				   .bytes = MESSAGE_BYTES };
	struct mpi_message in = { OBJECT_COMM_WORLD,
				  .peer = (generator->rank + job->ranks - 1) % job->ranks,
				  .bytes = MESSAGE_BYTES };
	struct mpi_small_message small = { OBJECT_COMM_WORLD, in.peer, .bytes = MESSAGE_BYTES };

	builder_word(at(generator, start), MAIN_STREAM, EVENT_ENTER, POINT_WORK);
	builder_word(at(generator, sent - latency(generator)), MAIN_STREAM, EVENT_LEAVE,
		     POINT_WORK);
	builder_word(at(generator, sent), MAIN_STREAM, EVENT_ENTER, POINT_SEND);
	builder_record(at(generator, sent), MAIN_STREAM, EVENT_MPI_SEND, &out, sizeof out);
	builder_word(at(generator, sent + 100), MAIN_STREAM, EVENT_LEAVE, POINT_SEND);
	builder_word(at(generator, sent + 200), MAIN_STREAM, EVENT_ENTER, POINT_RECEIVE);
	if (small.peer == in.peer)
		builder_record(at(generator, received), MAIN_STREAM, EVENT_MPI_RECEIVE, &small,
			       sizeof small);
	else
		builder_record(at(generator, received), MAIN_STREAM, EVENT_MPI_RECEIVE, &in,
			       sizeof in);
	builder_word(at(generator, received), MAIN_STREAM, EVENT_LEAVE, POINT_RECEIVE);
	if (!job->no_collectives && round % CLUSTER_ROUNDS_PER_ALLREDUCE == 0)
		call_collective(generator, POINT_ALLREDUCE, reduced, reduced + latency(generator),
				(struct mpi_collective){ .operation = OPERATION_ALLREDUCE,
							 .sent = 8,
							 .received = 8 });
}

static void describe_process(struct generator *generator, uint32_t host)
{
	struct spool_header *header = builder_header(&generator->builder);

	g_snprintf(header->identity.host, sizeof header->identity.host, "node%u", host);
	header->clock_kind = CLOCK_KIND_MONOTONIC;
	header->first_pair = read_clocks(generator, 0);
	header->latest_pairs[0] = read_clocks(generator, duration(generator->job));
	header->end_ticks = header->latest_pairs[0].ticks;
	header->state = SPOOL_EXITED;
}

static void generate_rank(const char *raw, const struct cluster_job *job, uint32_t rank)
{
	uint32_t host = rank / job->ranks_per_host, pid = rank + 1000;
	g_autoptr(GRand) of_host = g_rand_new_with_seed(job->seed * 7919 + host);
	g_autoptr(GRand) of_rank = g_rand_new_with_seed(~(job->seed * 7919 + rank));
	g_autofree char *path = g_strdup_printf("%s/node%u-%u-0" SPOOL_SUFFIX, raw, host, pid);
	struct generator generator = { job, .random = of_rank, .rank = rank };
	double end = duration(job);

	generator.offset = job->offset_seconds * 1e9 * g_rand_double_range(of_host, -1, 1);
	generator.drift = job->drift * g_rand_double_range(of_host, -1, 1);
	generator.wander = job->wander_seconds * 1e9 * g_rand_double_range(of_host, -1, 1);
	builder_start(&generator.builder, pid, 1, 1);
	define_world(&generator);
	call_collective(&generator, POINT_INIT, 10 * latency(&generator),
			INIT_NS - latency(&generator),
			(struct mpi_collective){ .operation = OPERATION_CREATE_HANDLE,
						 .created = OBJECT_COMM_WORLD });
	for (uint32_t round = 0; round < job->rounds; round++)
		run_round(&generator, round);
	call_collective(&generator, POINT_FINALIZE, end - INIT_NS, end - 10 * latency(&generator),
			(struct mpi_collective){ .operation = OPERATION_DESTROY_HANDLE });
	describe_process(&generator, host);
	builder_save(&generator.builder, path, SIZE_MAX);
	builder_clear(&generator.builder);
}

void cluster_generate(const char *folder, struct cluster_job job)
{
	g_autofree char *raw = g_build_filename(folder, JOB_RAW_FOLDER, NULL);

	g_mkdir_with_parents(raw, 0777);
	for (uint32_t rank = 0; rank < job.ranks; rank++)
		generate_rank(raw, &job, rank);
}
