/* Gives the kernel something to do. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void *sleep_often(void *unused)
{
	for (int i = 0; i < 50; i++)
		usleep(2000);
	return NULL;
}

static void *spin(void *unused)
{
	struct timespec used = { 0 };

	while (used.tv_sec == 0 && used.tv_nsec < 60000000)
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return NULL;
}

static int in_two_threads(void *(*run)(void *))
{
	pthread_t other;

	pthread_create(&other, NULL, run, NULL);
	run(NULL);
	return pthread_join(other, NULL);
}

static int compete(void)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	return sched_setaffinity(0, sizeof one, &one) || in_two_threads(spin);
}

static int use_everything(void)
{
	struct sockaddr_in self = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
	int loop = socket(AF_INET, SOCK_DGRAM, 0), file = open("data", O_WRONLY | O_CREAT, 0600);

	sleep_often(NULL);
	spin(NULL);
	return bind(loop, (struct sockaddr *)&self, sizeof self) ||
	       getsockname(loop, (struct sockaddr *)&self, &(socklen_t){ sizeof self }) ||
	       sendto(loop, "x", 1, 0, (struct sockaddr *)&self, sizeof self) != 1 ||
	       write(file, "x", 1) != 1 || fsync(file);
}

int main(int argc, char **argv)
{
	if (!strcmp(argv[1], "sleep"))
		return in_two_threads(sleep_often);
	if (!strcmp(argv[1], "compete"))
		return compete();
	if (!strcmp(argv[1], "everything"))
		return use_everything();
	for (long calls = strtol(argv[1], NULL, 10); calls > 0; calls--)
		getppid();
	return 0;
}
