/* ops lock|write N: N uncontended lock+unlock pairs or small writes; prints nanoseconds each. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static void *nothing(void *arg)
{
	return arg;
}

int main(int argc, char **argv)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	struct timespec a, b;
	pthread_t thread;
	if (argc != 3)
		return 2;
	long n = atol(argv[2]);
	int fd = open("/dev/null", O_WRONLY), locks = argv[1][0] == 'l';
	pthread_create(&thread, NULL, nothing, NULL); /* so that the mutex takes its atomic path */
	pthread_join(thread, NULL);
	clock_gettime(CLOCK_MONOTONIC, &a);
	for (long i = 0; i < n; i++)
		if (locks ? pthread_mutex_lock(&mutex) || pthread_mutex_unlock(&mutex)
			  : write(fd, &i, 8) != 8)
			return 1;
	clock_gettime(CLOCK_MONOTONIC, &b);
	printf("%.1f\n", ((b.tv_sec - a.tv_sec) * 1e9 + (b.tv_nsec - a.tv_nsec)) / n);
	return 0;
}
