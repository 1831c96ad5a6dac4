#include "tools/job/lifetime/limits.h"

#include <glib.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>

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
