#include "wrappers/mpi/module/world.h"

#include "wrappers/mpi/module/groups.h"
#include "wrappers/mpi/module/requests.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>

bool threads_may_share_windows;

static uint64_t job_key(void)
{
	static const char *const variables[] = { "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid",
						 "OMPI_MCA_orte_precondition_transports" };
	uint64_t key = 0;

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++)
		key = table_hash(key) + text_hash(getenv(variables[i]));
	return key;
}

/* Hydra and Slurm's PMI-2 export no id for a world, but start its ranks on each host from one
 * process, which made their PMI socket. */
static uint64_t starter_pid(void)
{
	const char *descriptor = getenv("PMI_FD");
	struct ucred peer = { 0 };
	socklen_t size = sizeof peer;

	if (descriptor)
		SYS(getsockopt, strtol(descriptor, NULL, 10), SOL_SOCKET, SO_PEERCRED, &peer,
		    &size);
	return peer.pid;
}

static void define_world(void)
{
	static bool defined;
	MPI_Group group;
	int rank = 0, size = 0;

	if (!world_group(&group))
		return;
	PMPI(Group_rank)(group, &rank);
	PMPI(Group_size)(group, &size);
	PMPI(Group_free)(&group);
	if (__atomic_exchange_n(&defined, true, __ATOMIC_RELAXED))
		return;

	struct mpi_world_definition world = { job_key(), starter_pid(), rank, size };

	definition_put(DEFINE_MPI_WORLD, &world, sizeof world, NULL, 0);
	spool_set_flag(SPOOL_PEERS_STARTED);
}

/* ---- Spawns */

/* Open MPI names a port "OWNER:NUMBER", and tells a spawned world the port of its parents' root. */
static uint64_t port_owner(const char *port)
{
	const char *colon = port ? strrchr(port, ':') : NULL;

	return colon ? table_hash_bytes(port, colon - port) : 0;
}

uint64_t world_spawner_name(void)
{
	uint64_t name = 0;
#if defined(OPEN_MPI)
	char port[MPI_MAX_PORT_NAME] = "";

	/* This only makes up a name, and sends nothing. */
	if (PMPI(Open_port)(MPI_INFO_NULL, port) == MPI_SUCCESS) {
		name = port_owner(port);
		PMPI(Close_port)(port);
	}
#endif
	return name;
}

/* ---- Starting */

void world_session_opened(MPI_Session handle)
{
	requests_expect_threads();
	threads_may_share_windows = true;
	world_add_session(handle);
	define_world();
}

void world_start(uint64_t since)
{
	int ready = 0, over = 0, level = MPI_THREAD_MULTIPLE;
	MPI_Comm parent;

	PMPI(Initialized)(&ready);
	PMPI(Finalized)(&over);
	if (world_phase != WORLD_UNSTARTED || !ready || over)
		return;
	world_phase = WORLD_INITIALIZED;
	PMPI(Query_thread)(&level);
	if (level == MPI_THREAD_MULTIPLE)
		requests_expect_threads();
	if (level >= MPI_THREAD_SERIALIZED)
		threads_may_share_windows = true;
	define_world();
	comm_define(MPI_COMM_WORLD,
		    (struct mpi_comm_definition){ OBJECT_COMM_WORLD, ORIGIN_WORLD });
	comm_define(MPI_COMM_SELF, (struct mpi_comm_definition){ OBJECT_COMM_SELF, ORIGIN_SELF });
	if (PMPI(Comm_get_parent)(&parent) == MPI_SUCCESS)
		comm_define_link(parent, (struct mpi_link_definition){
						 .kind = LINK_SPAWNED,
						 .port = port_owner(getenv("OMPI_PARENT_PORT")),
						 .since = since });
}

__attribute__((noinline)) const struct comm *comm_adopt(MPI_Comm handle)
{
	static pthread_mutex_t adopting = PTHREAD_MUTEX_INITIALIZER;
	const struct comm *comm = comm_find(handle);

	if (comm->id)
		return comm;
	pthread_mutex_lock(&adopting);
	world_start(0);
	comm = comm_find(handle);
	if (!comm->id)
		comm = comm_define(handle, (struct mpi_comm_definition){ .origin = ORIGIN_UNSEEN });
	pthread_mutex_unlock(&adopting);
	return comm;
}
