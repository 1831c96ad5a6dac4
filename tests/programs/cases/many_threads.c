/* Runs 2,000 short-lived threads, eight at a time, under a limit of 1,024 open
 * files. Afterwards it must still open a file and have used under 512 MiB.
 * build: -finstrument-functions -pthread
 * status: 0
 * calls: worker 2000
 * calls: pthread_create 2000
 * calls: pthread_mutex_lock 2000
 * io: out.dat 0 4
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int total;

static void *worker(void *arg)
{
	CHECK(pthread_mutex_lock(&lock) == 0);
	total++;
	CHECK(pthread_mutex_unlock(&lock) == 0);
	return arg;
}

int main(void)
{
	struct rlimit files;
	struct rusage usage;
	CHECK(getrlimit(RLIMIT_NOFILE, &files) == 0);
	if (files.rlim_cur > 1024)
		files.rlim_cur = 1024;
	CHECK(setrlimit(RLIMIT_NOFILE, &files) == 0);
	for (int batch = 0; batch < 250; batch++) {
		pthread_t t[8];
		void *result;
		for (int i = 0; i < 8; i++)
			CHECK(pthread_create(&t[i], NULL, worker, &total) == 0);
		for (int i = 0; i < 8; i++)
			CHECK(pthread_join(t[i], &result) == 0 && result == &total);
	}
	int fd = open("out.dat", O_WRONLY | O_CREAT | O_TRUNC, 0644);
	CHECK(total == 2000 && write(fd, "done", 4) == 4);
	CHECK(getrusage(RUSAGE_SELF, &usage) == 0 && usage.ru_maxrss < 512 * 1024);
	puts("ran 2000 threads");
	return 0;
}
