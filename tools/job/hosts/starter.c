#include "tools/job/hosts/starter.h"

#include "tools/job/lifetime/procfs.h"

#include <string.h>
#include <unistd.h>

/* Hydra exports no job id, but its proxies on all hosts are told the same control port. */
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
		return g_strdup_printf("hydra %u %" G_GUINT64_FORMAT, ancestor.pid,
				       ancestor.start_time);
	}
	return NULL;
}

/* In order of precedence: mpirun within an allocation also has Slurm's variables. */
static const struct starter {
	const char *rank, *ranks;
	const char *key[2];
} starters[] = {
	{ "OMPI_COMM_WORLD_RANK",
	  "OMPI_COMM_WORLD_SIZE",
	  { "OMPI_MCA_orte_precondition_transports", "PMIX_NAMESPACE" } },
	{ "PMI_RANK", "PMI_SIZE", { "SLURM_JOB_ID", "SLURM_STEP_ID" } },
	{ "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", { "SLURM_JOB_ID", "SLURM_STEP_ID" } },
};

static uint32_t number_in(const char *variable)
{
	return (uint32_t)g_ascii_strtoull(g_getenv(variable) ?: "", NULL, 10);
}

static const struct starter *find_starter(void)
{
	for (size_t i = 0; i < G_N_ELEMENTS(starters); i++)
		if (g_getenv(starters[i].rank) && g_getenv(starters[i].ranks))
			return number_in(starters[i].ranks) > 1 ? &starters[i] : NULL;
	return NULL;
}

struct starter_rank starter_rank(void)
{
	const struct starter *starter = find_starter();

	return starter ? (struct starter_rank){ number_in(starter->rank),
						number_in(starter->ranks) }
		       : (struct starter_rank){ 0 };
}

char *starter_key(void)
{
	const struct starter *starter = find_starter();

	if (!starter)
		return NULL;
	return (g_str_equal(starter->rank, "PMI_RANK") ? hydra_key() : NULL)
		       ?: g_strjoin(" ", starter->rank, g_getenv(starter->key[0]) ?: "",
				    g_getenv(starter->key[1]) ?: "", NULL);
}
