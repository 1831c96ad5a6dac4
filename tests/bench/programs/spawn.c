/* spawn N: runs /bin/true N times, one after another; prints milliseconds each. */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>

extern char **environ;

int main(int argc, char **argv)
{
	char *command[] = { "/bin/true", NULL };
	long count = argc > 1 ? atol(argv[1]) : 1;
	struct timespec from, to;
	pid_t pid;

	clock_gettime(CLOCK_MONOTONIC, &from);
	for (long i = 0; i < count; i++)
		if (posix_spawn(&pid, command[0], NULL, NULL, command, environ) ||
		    waitpid(pid, NULL, 0) < 0)
			return 1;
	clock_gettime(CLOCK_MONOTONIC, &to);
	printf("%.3f\n",
	       ((to.tv_sec - from.tv_sec) * 1e3 + (to.tv_nsec - from.tv_nsec) / 1e6) / count);
	return 0;
}
