#include "wrappers/mpi/module/running.h"

#include <pthread.h>
#include <stdlib.h>

enum world_phase world_phase;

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

void world_add_session(MPI_Session handle)
{
	struct session *session = malloc(sizeof *session);

	if (!session)
		return;
	pthread_mutex_lock(&sessions_lock);
	*session = (struct session){ sessions, handle };
	sessions = session;
	pthread_mutex_unlock(&sessions_lock);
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

bool world_is_running(void)
{
	return world_phase == WORLD_INITIALIZED || has_session();
}

bool world_group(MPI_Group *group)
{
	if (world_phase == WORLD_INITIALIZED)
		return PMPI(Comm_group)(MPI_COMM_WORLD, group) == MPI_SUCCESS;
	return session_group(group);
}
