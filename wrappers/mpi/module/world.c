#include "wrappers/mpi/module/world.h"

#include "wrappers/mpi/module/collectives.h"
#include "wrappers/mpi/module/groups.h"
#include "wrappers/mpi/module/transfers.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>

static bool initialized, finalized;

static uint64_t job_key(void)
{
	static const char *const variables[] = { "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid",
						 "OMPI_MCA_orte_precondition_transports" };
	uint64_t key = 0;

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++)
		key = handle_hash(key) + text_hash(getenv(variables[i]));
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
	process_set_flag(SPOOL_PEERS_STARTED);
}

/* ---- Spawns */

/* Open MPI names a port "OWNER:NUMBER", and tells a spawned world the port of its parents' root. */
static uint64_t port_owner(const char *port)
{
	const char *colon = port ? strrchr(port, ':') : NULL;

	return colon ? bytes_hash(0, port, colon - port) : 0;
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

/* ---- Sessions */

#if MPI_VERSION >= 4 || defined(MPI_SESSION_NULL)

/* Any open session can name the world's group. */
static struct session {
	struct session *next;
	MPI_Session handle;
} * sessions;
static pthread_mutex_t sessions_lock = PTHREAD_MUTEX_INITIALIZER;

static bool has_session(void)
{
	return __atomic_load_n(&sessions, __ATOMIC_RELAXED);
}

static bool session_group(MPI_Group *group)
{
	pthread_mutex_lock(&sessions_lock);

	bool found = sessions && PMPI(Group_from_session_pset)(sessions->handle, "mpi://WORLD",
							       group) == MPI_SUCCESS;

	pthread_mutex_unlock(&sessions_lock);
	return found;
}

void world_session_opened(MPI_Session handle)
{
	struct session *session = malloc(sizeof *session);

	if (!session)
		return;
	requests_expect_threads();
	transfers_expect_threads();
	pthread_mutex_lock(&sessions_lock);
	*session = (struct session){ sessions, handle };
	sessions = session;
	pthread_mutex_unlock(&sessions_lock);
	define_world();
}

void world_session_closing(const MPI_Session *handle)
{
	pthread_mutex_lock(&sessions_lock);
	for (struct session **place = &sessions; handle && *place; place = &(*place)->next) {
		struct session *session = *place;

		if (session->handle == *handle) {
			*place = session->next;
			free(session);
			break;
		}
	}
	pthread_mutex_unlock(&sessions_lock);
}

#else

static bool has_session(void)
{
	return false;
}

static bool session_group(MPI_Group *group)
{
	return false;
}

#endif

/* ---- The world model */

bool world_is_running(void)
{
	return (initialized && !finalized) || has_session();
}

bool world_group(MPI_Group *group)
{
	if (initialized && !finalized)
		return PMPI(Comm_group)(MPI_COMM_WORLD, group) == MPI_SUCCESS;
	return session_group(group);
}

/* `since` is when MPI began to start. */
static void start(uint64_t since)
{
	int ready = 0, over = 0, level = MPI_THREAD_MULTIPLE;
	MPI_Comm parent;

	PMPI(Initialized)(&ready);
	PMPI(Finalized)(&over);
	if (initialized || !ready || over)
		return;
	initialized = true;
	PMPI(Query_thread)(&level);
	if (level == MPI_THREAD_MULTIPLE)
		requests_expect_threads();
	if (level >= MPI_THREAD_SERIALIZED)
		transfers_expect_threads();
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

void world_start_unseen(void)
{
	start(0);
}

void world_init_begin(struct mpi_call *call)
{
	call->since = clock_ticks();
	collective_announce(call, OBJECT_COMM_WORLD, OPERATION_CREATE_HANDLE, ROOT_NONE);
}

void world_init_end(struct mpi_call *call)
{
	start(call->since);
	call->operation.collective.created = OBJECT_COMM_WORLD;
	collective_end(call, NO_VOLUME);
}

void world_finalize_begin(struct mpi_call *call)
{
	groups_release();
	collective_announce(call, OBJECT_COMM_WORLD, OPERATION_DESTROY_HANDLE, ROOT_NONE);
}

void world_finalize_end(struct mpi_call *call)
{
	finalized = true;
	collective_end(call, NO_VOLUME);
	comm_forget(MPI_COMM_WORLD);
	comm_forget(MPI_COMM_SELF);
}
