/* offspring HOW: starts a child in an unusual way. Parent and child each make one call. */
#include <pty.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static char stack[1 << 16] __attribute__((aligned(16)));

static __attribute__((noinline)) int in_child(void *unused)
{
	return 3;
}

static __attribute__((noinline)) int in_parent(pid_t child)
{
	int status = 0;

	return waitpid(child, &status, 0) != child || WEXITSTATUS(status) != 3;
}

int main(int argc, char **argv)
{
	const char *how = argv[1];
	pid_t child = 0;
	int terminal;

	if (!strcmp(how, "clone"))
		child = clone(in_child, stack + sizeof stack, SIGCHLD, NULL);
	else if (!strcmp(how, "clone-vfork"))
		child = clone(in_child, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD,
			      NULL);
	else if (!strcmp(how, "vfork") && (child = vfork()) == 0)
		_exit(in_child(NULL)); /* NOLINT(clang-analyzer-unix.Vfork): under test */
	else if (!strcmp(how, "syscall"))
		child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
	else if (!strcmp(how, "forkpty"))
		child = forkpty(&terminal, NULL, NULL, NULL);
	else if (!strcmp(how, "system") && !clearenv())
		return WEXITSTATUS(system("./app child")) != 3;
	else if (!strcmp(how, "daemon") && (daemon(0, 0) || usleep(100000)))
		return 1;
	if (child == 0)
		quick_exit(in_child(NULL));
	return in_parent(child);
}
