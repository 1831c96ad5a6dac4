#include "shim/helper_task.h"

#include "shim/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/stat.h>

enum {
	STACK_SIZE = 2048
};

struct call {
	void (*function)(void *);
	void *data;
};

bool helper_task_thread_is_alone(void)
{
	struct stat status = { 0 };

	/* As in any folder, there are two links besides one for each subfolder. */
	SYS(newfstatat, AT_FDCWD, "/proc/self/task", &status, 0);
	return status.st_nlink == 3;
}

static int run_call(void *data)
{
	const struct call *call = data;

	call->function(call->data);
	return 0;
}

/* A thread, since a child would count in getrusage(RUSAGE_CHILDREN). */
void helper_task_with_own_descriptors(void (*function)(void *), void *data)
{
	if (helper_task_thread_is_alone()) {
		function(data);
		return;
	}

	char stack[STACK_SIZE] __attribute__((aligned(16)));
	int saved_errno = errno;
	uint64_t mask = signals_block();

	if (__clone(run_call, stack + sizeof stack,
		    CLONE_VM | CLONE_FS | CLONE_SIGHAND | CLONE_THREAD | CLONE_VFORK,
		    &(struct call){ function, data }) < 0)
		function(data);
	signals_restore(mask);
	errno = saved_errno;
}
