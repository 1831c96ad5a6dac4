#include "tools/job/hosts/world.h"

#include "tools/base/files.h"
#include "tools/base/message.h"
#include "tools/job/hosts/starter.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	START_MILLISECONDS = 30000,
	START_MILLISECONDS_PER_RANK = 20,
};

/* The ABI whose library can talk to this process's starter, or NULL. */
static const char *fitting_abi(void)
{
	if (g_getenv("OMPI_COMM_WORLD_SIZE"))
		return "openmpi";
	if (g_getenv("PMI_FD") || g_getenv("PMI_PORT"))
		return "mpich";
	return g_getenv("PMIX_RANK") ? "openmpi" : NULL;
}

/* Ends the process unless MPI starts with all `expected` ranks. */
static struct world start_mpi(const char *module_path, uint32_t expected, char **command)
{
	void *module = dlopen(module_path, RTLD_NOW | RTLD_GLOBAL);
	const struct ranks_driver *driver = module ? dlsym(module, RANKS_DRIVER_SYMBOL) : NULL;
	g_autofree char *words = g_strjoinv("\n", command);
	struct ranks ranks = { driver };

	if (!driver)
		_exit(1);
	if (driver->start() != expected) {
		driver->stop();
		_exit(1);
	}
	driver->form_group(g_str_hash(words), &ranks.own, &ranks.count, &ranks.on_this_host);
	return (struct world){ ranks.count > 1 ? g_memdup(&ranks, sizeof ranks) : NULL,
			       .driver = driver };
}

/* If the child reports on `started`, this process ends as the child does. Else it returns. */
static void follow(pid_t child, int started, uint32_t ranks)
{
	int patience = (int)MIN(START_MILLISECONDS + (uint64_t)ranks * START_MILLISECONDS_PER_RANK,
				G_MAXINT);
	char byte;
	bool works = poll(&(struct pollfd){ started, POLLIN }, 1, patience) > 0 &&
		     read(started, &byte, 1) == 1;
	int status = 0;

	if (!works)
		kill(child, SIGKILL);
	waitpid(child, &status, 0);
	if (works)
		_exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

/* An MPI_Init that fails ends its process, or never returns. So a child tries it, and then does the
 * work. Returns true in that child. */
static bool try_in_child(const char *abi, uint32_t ranks, char **command, struct world *world)
{
	g_autofree char *name = g_strdup_printf("lib/tracerun/ranks-%s.so", abi);
	g_autofree char *path = installed_path(name);
	int started[2];

	if (pipe2(started, O_CLOEXEC))
		return false;

	pid_t child = fork();
	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		*world = start_mpi(path, ranks, command);
		if (write(started[1], "", 1) != 1)
			_exit(1);
	}
	close(started[1]);
	if (child > 0)
		follow(child, started[0], ranks);
	close(started[0]);
	return !child;
}

struct world world_join(char **command)
{
	struct starter_rank own = starter_rank();
	const char *abi = fitting_abi();
	struct world world = { 0 };

	/* Under `srun --pty`, only the first task runs what the user types. */
	if (!own.ranks || g_getenv("SLURM_PTY_PORT") ||
	    (abi && try_in_child(abi, own.ranks, command, &world)))
		return world;
	if (!own.rank)
		message("the %u ranks could not form an MPI world, so rank 0 works alone; to share "
			"the work, start them with an MPI that tracerun was built with",
			own.ranks);
	return (struct world){ .is_split = true, .is_first = !own.rank };
}

void world_leave(struct world *world)
{
	if (world->driver)
		world->driver->stop();
	g_free(world->ranks);
}
