#include "tools/job/hosts/starter.h"

#include "tools/job/lifetime/procfs.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define DOUBTFUL "PMI_RANK on one host "

/* In order of precedence, since a starter passes on the variables of those around it. `id` is the
 * same in all ranks of one launch and in no other. The ids of PBS and LSF are those of a whole
 * allocation, and so of no use. */
static const struct starter {
	const char *rank, *ranks; /* Not all give the number of ranks. */
	const char *id, *more_id;
} starters[] = {
	{ "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE",
	  "OMPI_MCA_orte_precondition_transports" },
	{ "PMI_RANK", "PMI_SIZE", "I_MPI_HYDRA_UUID" },
	{ "FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_JOB_ID" },
	{ "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_STEP_ID", "SLURM_JOB_ID" },
	{ "PALS_RANKID", NULL, "PALS_APID" },
	{ "JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE", "PMIX_NAMESPACE" },
	{ "PMIX_RANK", NULL, "PMIX_NAMESPACE" },
};
static const struct starter *const starters_end = starters + G_N_ELEMENTS(starters);

static uint32_t number_among(char **environment, const char *variable)
{
	return (uint32_t)g_ascii_strtoull(g_environ_getenv(environment, variable) ?: "", NULL, 10);
}

static uint32_t number_in(const char *variable)
{
	return number_among(environ, variable);
}

static bool is_among(char **environment, const struct starter *starter)
{
	return g_environ_getenv(environment, starter->rank) &&
	       (!starter->ranks || g_environ_getenv(environment, starter->ranks));
}

static const struct starter *starter_among(char **environment)
{
	for (const struct starter *starter = starters; starter < starters_end; starter++)
		if (is_among(environment, starter))
			return starter;
	return NULL;
}

struct starter_rank starter_rank_in(char **environment, uint64_t *launch)
{
	const struct starter *starter = starter_among(environment);

	if (!starter)
		return (struct starter_rank){ 0 };

	uint32_t rank = number_among(environment, starter->rank);
	*launch = g_str_hash(g_environ_getenv(environment, starter->id) ?: "");
	return (struct starter_rank){ rank, starter->ranks
						    ? number_among(environment, starter->ranks)
						    : rank + 1 };
}

/* NULL unless this process is one of several ranks. */
static const struct starter *find_starter(void)
{
	const struct starter *starter = starter_among(environ);

	return starter && (!starter->ranks || number_in(starter->ranks) > 1) ? starter : NULL;
}

struct starter_rank starter_rank(void)
{
	return find_starter() ? starter_rank_in(environ, &(uint64_t){ 0 })
			      : (struct starter_rank){ 0 };
}

/* MPICH's Hydra exports no id, but its proxies on all hosts are told the same control port. */
static char *hydra_key(void)
{
	struct process_identity ancestor = { .parent_pid = (uint32_t)getppid() };

	while (ancestor.parent_pid > 1 && procfs_identify(ancestor.parent_pid, &ancestor)) {
		size_t size = 0;
		g_autofree char *command = procfs_read(ancestor.pid, "cmdline", &size);

		if (!command || !g_str_has_suffix(command, "hydra_pmi_proxy"))
			continue;
		for (const char *word = command; word < command + size; word += strlen(word) + 1)
			if (g_str_equal(word, "--control-port") &&
			    word + strlen(word) + 1 < command + size)
				return g_strconcat("hydra ", word + strlen(word) + 1, NULL);
		break;
	}
	return NULL;
}

/* The process that started this host's ranks: the one that serves their PMI, or else the parent. */
static char *doubtful_key(void)
{
	struct ucred server = { getppid() };
	struct process_identity identity = { 0 };

	if (g_getenv("PMI_FD"))
		getsockopt((int)number_in("PMI_FD"), SOL_SOCKET, SO_PEERCRED, &server,
			   &(socklen_t){ sizeof server });
	procfs_identify((uint32_t)server.pid, &identity);
	return g_strdup_printf(DOUBTFUL "%s %d %" G_GUINT64_FORMAT, procfs_host(), server.pid,
			       identity.start_time);
}

/* Slurm, Flux and PALS set PMI's variables beside their own. Where the numbers differ, theirs are
 * of an outer launch. */
static bool is_same_launch(const struct starter *one, const struct starter *other)
{
	return is_among(environ, other) && number_in(one->rank) == number_in(other->rank) &&
	       (!one->ranks || !other->ranks || number_in(one->ranks) == number_in(other->ranks));
}

char *starter_key(void)
{
	const struct starter *own = find_starter();
	char *key = own && g_str_equal(own->rank, "PMI_RANK") ? hydra_key() : NULL;

	if (!own || key)
		return key;
	for (const struct starter *starter = own; starter < starters_end; starter++)
		if (is_same_launch(own, starter) && g_getenv(starter->id))
			return g_strjoin(" ", starter->rank, g_getenv(starter->id),
					 starter->more_id ? g_getenv(starter->more_id) : NULL,
					 NULL);
	return doubtful_key();
}

bool starter_key_is_doubtful(const char *key)
{
	return key && g_str_has_prefix(key, DOUBTFUL);
}
