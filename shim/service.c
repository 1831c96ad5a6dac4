#include "shim/service.h"

#include "shim/environment.h"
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
 * It shares our memory but not our descriptors, and signals nobody when it ends. */

/* clone(), under a name that neither we nor a sanitizer wrap. */
extern int __clone(int (*function)(void *), void *stack, int flags, void *argument, ...);

enum {
	STACK_SIZE = 32 << 10
};

struct errand {
	char go_between_stack[STACK_SIZE] __attribute__((aligned(16)));
	char tool_stack[STACK_SIZE];
	char tool[PATH_MAX];
	const char *argv[5];
	bool tool_missing, succeeded;
	struct service_output output;
};

static char **tool_environment;

void service_prepare(void)
{
	char **environment = environment_current();
	size_t count = 0;

	while (environment[count])
		count++;
	tool_environment = memory_keep((count + 1) * sizeof *tool_environment);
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

	/* If the program ignores SIGCHLD, the tool's status would be thrown away. */
	SYS(rt_sigaction, SIGCHLD, default_action, NULL, sizeof(uint64_t));
	arrange_descriptors();

	int tool = __clone(become_tool, errand->tool_stack + STACK_SIZE,
			   CLONE_VM | CLONE_VFORK | SIGCHLD, errand);
	if (tool < 0 || SYS(wait4, tool, &status, 0, NULL) < 0 || status != 0)
		return 1;

	long size = SYS(lseek, STDOUT_FILENO, 0, SEEK_END);
	long mapped = size > 0 ? SYS(mmap, NULL, size, PROT_READ, MAP_PRIVATE, STDOUT_FILENO) : 0;
	errand->succeeded = !sys_failed(mapped);
	if (errand->succeeded && mapped)
		errand->output = (struct service_output){ (void *)mapped, (size_t)size };
	return 0;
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
	int child = __clone(go_between, errand->go_between_stack + STACK_SIZE,
			    CLONE_VM | CLONE_VFORK, errand);
	if (child > 0)
		SYS(wait4, child, NULL, __WCLONE, NULL);
	if (child < 0 || errand->tool_missing)
		shim_warn("cannot run ", errand->tool,
			  ", which libshim.so needs; keep bin/ and lib/ together", NULL);
	signals_restore(mask);

	bool succeeded = errand->succeeded;
	*output = errand->output;
	memory_unmap(errand, sizeof *errand);
	errno = saved_errno;
	return succeeded;
}
