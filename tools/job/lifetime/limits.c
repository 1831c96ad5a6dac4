#include "tools/job/lifetime/limits.h"

#include "tools/base/message.h"

#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum {
	LAUNCHER_MEMORY = 1 << 20
};

bool limits_leave_memory(GError **error)
{
	void *trial = mmap(NULL, LAUNCHER_MEMORY, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (trial == MAP_FAILED)
		return fail(error,
			    "too little memory is left to start; raise `ulimit -v` or `ulimit -d`");
	munmap(trial, LAUNCHER_MEMORY);
	return true;
}

void limits_lift(void)
{
	static const int resources[] = { RLIMIT_FSIZE, RLIMIT_NOFILE, RLIMIT_AS, RLIMIT_DATA,
					 RLIMIT_CPU };
	cpu_set_t all;

	for (size_t i = 0; i < G_N_ELEMENTS(resources); i++) {
		struct rlimit limit;

		if (!getrlimit(resources[i], &limit))
			setrlimit(resources[i], &(struct rlimit){ limit.rlim_max, limit.rlim_max });
	}
	(void)signal(SIGXFSZ, SIG_IGN);
	memset(&all, 0xff, sizeof all);
	sched_setaffinity(0, sizeof all, &all);
}
