#include "shim/starters.h"

#include "shim/api.h"
#include "shim/environment.h"
#include "shim/job.h"
#include "shim/service.h"
#include "shim/spool_file.h"
#include "shim/sys.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static const char *const starters[] = {
	"mpirun",     "mpiexec",    "orterun",  "orted",         "prterun",
	"prted",      "prte",       "srun",     "mpiexec.hydra", "hydra_pmi_proxy",
	"slurmstepd", "mpirun_rsh", "mpispawn", "aprun",         "hydra_bstrap_proxy",
	"jsrun",
};

/* A daemon's name, and an argument that it is always given. */
static const char *const daemon_commands[][2] = {
	{ "orted", "ess_base_vpid" },
	{ "prted", "ess_base_vpid" },
	{ "hydra_pmi_proxy", "--control-port" },
	{ "hydra_bstrap_proxy", "--upstream-port" },
};

static bool forwards;

static bool has_argument_with(const char *part)
{
	for (char **argument = environment_arguments(); *argument; argument++)
		if (strstr(*argument, part))
			return true;
	return false;
}

/* True of the daemon itself, and of ssh or whatever else a site reaches other hosts with. */
static bool carries_daemon_command(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(daemon_commands); i++)
		if (has_argument_with(daemon_commands[i][1]) &&
		    has_argument_with(daemon_commands[i][0]))
			return true;
	return false;
}

static bool parent_is_remote_shell(void)
{
	if (!environment_get(environment_current(), JOB_DESCRIPTION_VARIABLE))
		return false;

	struct spool_header *parent = spool_file_map_header((uint32_t)SYS(getppid));
	bool remote_shell = parent && (parent->flags & SPOOL_REMOTE_SHELL);

	if (parent)
		SYS(munmap, parent, SPOOL_UNIT);
	return remote_shell;
}

uint32_t starter_flags(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(starters); i++) {
		if (!strcmp(name, starters[i])) {
			forwards = !carries_daemon_command();
			return SPOOL_PLACEHOLDER;
		}
	}
	return carries_daemon_command() || parent_is_remote_shell()
		       ? SPOOL_PLACEHOLDER | SPOOL_REMOTE_SHELL
		       : 0;
}

void starter_forward(void)
{
	struct service_output entries;

	if (!forwards ||
	    !service_run(SERVICE_FORWARD, job_folder(),
			 environment_get(environment_current(), "LD_PRELOAD"), &entries))
		return;
	/* They stay mapped, as part of the environment. */
	for (size_t at = 0; at < entries.size; at += strlen((char *)entries.data + at) + 1)
		putenv((char *)entries.data + at);
}
