#include "shim/service.h"

#include "shim/arena.h"
#include "shim/environment.h"
#include "shim/helper_task.h"
#include "shim/install.h"
#include "shim/memory.h"
#include "shim/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* An exec always ends in SIGCHLD to the parent, so a go-between that never execs starts the tool.
 * It shares our memory but not our descriptors. */

enum {
	STACK_SIZE = 32 << 10,
	DESCRIPTORS_FOR_LOADER = 8,
};

struct errand {
	char parent_stack[STACK_SIZE] __attribute__((aligned(16)));
	char go_between_stack[STACK_SIZE];
	char tool_stack[STACK_SIZE];
	char tool[PATH_MAX];
	const char *argv[5];
	bool started, tool_missing, succeeded;
	struct service_output output;
};

static char **tool_environment;

void service_prepare(void)
{
	char **environment = environment_current();
	size_t count = 0;

	while (environment[count])
		count++;
	tool_environment = arena_take((count + 1) * sizeof *tool_environment);
	for (char **copy = tool_environment; copy && *environment; environment++)
		if (strncmp(*environment, "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0)
			*copy++ = *environment;
}

static int become_tool(void *data)
{
	struct errand *errand = data;

	/* A job starter kills its ranks' process groups when one of them fails. */
	SYS(setsid);
	SYS(execve, errand->tool, errand->argv, tool_environment);
	errand->tool_missing = true;
	return 127;
}

static void arrange_descriptors(void)
{
	bool keep_stderr = install_stderr_intact();

	/* The tool needs some to be loaded, and the program may have taken all. */
	for (int fd = STDERR_FILENO + 1; fd < DESCRIPTORS_FOR_LOADER; fd++)
		SYS(close, fd);
	SYS(close, STDIN_FILENO);
	SYS(close, STDOUT_FILENO);
	SYS(openat, AT_FDCWD, "/dev/null", O_RDWR);
	SYS(memfd_create, "tracerun", 0);
	if (!keep_stderr)
		SYS(dup3, STDIN_FILENO, STDERR_FILENO, 0);
}

static int go_between(void *data)
{
	struct errand *errand = data;
	const uint64_t default_action[4] = { 0 };
	int status = -1;

	/* While SIGCHLD is ignored, the tool's status would be thrown away. */
	SYS(rt_sigaction, SIGCHLD, default_action, NULL, sizeof(uint64_t));
	arrange_descriptors();

	int tool = __clone(become_tool, errand->tool_stack + STACK_SIZE,
			   CLONE_VM | CLONE_VFORK | SIGCHLD, errand);
	errand->started = tool > 0;
	if (tool < 0 || SYS(wait4, tool, &status, 0, NULL) < 0 || status != 0)
		return 1;

	long size = SYS(lseek, STDOUT_FILENO, 0, SEEK_END);
	long mapped = size > 0 ? SYS(mmap, NULL, size, PROT_READ, MAP_PRIVATE, STDOUT_FILENO) : 0;
	errand->succeeded = !sys_failed(mapped);
	if (errand->succeeded && mapped)
		errand->output = (struct service_output){ (void *)mapped, (size_t)size };
	return 0;
}

/* A child that is waited for counts in getrusage(RUSAGE_CHILDREN), with all of its own. One that
 * ends while SIGCHLD is ignored does not, and sends no signal. */
static int run_uncounted(void *data)
{
	struct errand *errand = data;
	const uint64_t ignore[4] = { (uintptr_t)SIG_IGN };
	uint64_t earlier[4] = { 0 };

	SYS(rt_sigaction, SIGCHLD, ignore, earlier, sizeof(uint64_t));

	int child = __clone(go_between, errand->go_between_stack + STACK_SIZE,
			    CLONE_VM | CLONE_VFORK | SIGCHLD, errand);
	if (child > 0)
		SYS(wait4, child, NULL, 0, NULL);
	SYS(rt_sigaction, SIGCHLD, earlier, NULL, sizeof(uint64_t));
	return 0;
}

/* Whether ignoring SIGCHLD for a moment can cost the program no child's status and no signal. */
static bool can_ignore_children(void)
{
	uint64_t pending = 0;
	siginfo_t unused;

	SYS(rt_sigpending, &pending, sizeof pending);
	return !(pending & 1 << (SIGCHLD - 1)) && helper_task_thread_is_alone() &&
	       SYS(waitid, P_ALL, 0, &unused, WEXITED | WNOHANG | WNOWAIT | __WALL, NULL) ==
		       -ECHILD;
}

static void run(struct errand *errand)
{
	if (can_ignore_children()) {
		run_uncounted(errand);
		return;
	}

	/* This child signals nobody when it ends, and adds only its own few microseconds. */
	int child = __clone(run_uncounted, errand->parent_stack + STACK_SIZE,
			    CLONE_VM | CLONE_VFORK, errand);
	if (child > 0)
		SYS(wait4, child, NULL, __WCLONE, NULL);
}

bool service_run(const char *request, const char *first, const char *second,
		 struct service_output *output)
{
	struct errand *errand = memory_map(sizeof *errand);
	int saved_errno = errno;

	*output = (struct service_output){ 0 };
	if (!errand)
		return false;
	install_path(errand->tool, sizeof errand->tool, "../bin/tracerun");
	errand->argv[0] = "tracerun";
	errand->argv[1] = request;
	errand->argv[2] = first;
	errand->argv[3] = second;

	uint64_t mask = signals_block();
	run(errand);
	if (!errand->started)
		shim_warn("cannot start ", errand->tool,
			  ", which libshim.so needs; raise `ulimit -u`", NULL);
	else if (errand->tool_missing)
		shim_warn("cannot run ", errand->tool,
			  ", which libshim.so needs; keep bin/ and lib/ together", NULL);
	signals_restore(mask);

	bool succeeded = errand->succeeded;
	*output = errand->output;
	memory_unmap(errand, sizeof *errand);
	errno = saved_errno;
	return succeeded;
}
