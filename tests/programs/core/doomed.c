/* doomed MICROSECONDS: three threads work until a timer's SIGKILL. Each keeps the number of calls
 * that it has finished in the file "finished". With a second argument, one works, and slowly. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
	THREADS = 3
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int sink, dawdling;

static __attribute__((noinline)) void step(uint64_t number)
{
	pthread_mutex_lock(&lock);
	pthread_mutex_unlock(&lock);
	for (volatile int i = 0; i < dawdling; i++)
		;
	if (number % 64 == 0 && write(sink, "x", 1) != 1)
		abort();
}

static void *work(void *counter)
{
	for (volatile uint64_t *finished = counter;; ++*finished)
		step(*finished);
	return NULL;
}

int main(int argc, char **argv)
{
	struct sigevent kill_event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL };
	long delay = atol(argv[1]);
	struct itimerspec when = { .it_value = { delay / 1000000, delay % 1000000 * 1000 + 1 } };
	int fd = open("finished", O_RDWR | O_CREAT | O_TRUNC, 0644);
	timer_t timer;

	dawdling = argc > 2 ? 500 : 0;
	sink = open("/dev/null", O_WRONLY);
	if (ftruncate(fd, THREADS * sizeof(uint64_t)) ||
	    timer_create(CLOCK_MONOTONIC, &kill_event, &timer))
		return 1;

	uint64_t *finished = mmap(NULL, THREADS * sizeof(uint64_t), PROT_WRITE, MAP_SHARED, fd, 0);
	timer_settime(timer, 0, &when, NULL);
	for (int i = 1; i < THREADS && !dawdling; i++)
		pthread_create(&(pthread_t){ 0 }, NULL, work, &finished[i]);
	work(&finished[0]);
}
