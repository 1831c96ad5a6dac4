/* unnoticed usage: prints what its children have used, though it has none.
 * unnoticed parent SHIM: starts a child, execs itself with SHIM preloaded, and prints its status.
 * unnoticed descriptors: one thread fails to exec over and over while another opens files, and
 * counts those that did not get the lowest descriptor. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static _Atomic int done;

static void *fail_to_exec(void *unused)
{
	for (int i = 0; i < 3000; i++)
		execl("/no/such/program", "none", NULL);
	done = 1;
	return NULL;
}

static int open_and_close(void)
{
	int fd = open("/dev/null", O_RDONLY);

	close(fd);
	return fd;
}

int main(int argc, char **argv)
{
	struct rusage used;
	pthread_t thread;

	if (!strcmp(argv[1], "parent")) {
		if (!fork())
			return usleep(2000) + 7;
		setenv("TRACERUN_OUTPUT", "trace", 1);
		setenv("LD_PRELOAD", argv[2], 1);
		return execl(argv[0], argv[0], "wait", NULL);
	}
	if (!strcmp(argv[1], "wait")) {
		int status = 0;

		wait(&status);
		printf("%d\n", WEXITSTATUS(status));
		return 0;
	}
	if (!strcmp(argv[1], "usage")) {
		getrusage(RUSAGE_CHILDREN, &used);
		printf("%ld %ld %ld\n", used.ru_utime.tv_usec + used.ru_stime.tv_usec,
		       used.ru_maxrss, used.ru_minflt);
		return 0;
	}

	int lowest = open_and_close(), higher = 0;
	pthread_create(&thread, NULL, fail_to_exec, NULL);
	while (!done)
		higher += open_and_close() != lowest;
	pthread_join(thread, NULL);
	printf("%d\n", higher);
	return 0;
}
