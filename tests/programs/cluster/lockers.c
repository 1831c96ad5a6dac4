/* Threads take a lock many times each, and are then killed. */
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

enum {
	THREADS = 5,
	ROUNDS = 2000
};

static pthread_mutex_t busy = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t done;

static void take_lock(int rounds)
{
	while (rounds--) {
		pthread_mutex_lock(&busy);
		pthread_mutex_unlock(&busy);
	}
}

static void *work(void *unused)
{
	take_lock(ROUNDS);
	pthread_barrier_wait(&done);
	pthread_barrier_wait(&done);
	return NULL;
}

int main(void)
{
	pthread_t thread;

	take_lock(THREADS * ROUNDS); /* Without contention, so that it is sure to be throttled. */
	pthread_barrier_init(&done, NULL, THREADS + 1);
	for (int i = 0; i < THREADS; i++)
		pthread_create(&thread, NULL, work, NULL);
	pthread_barrier_wait(&done);
	return kill(getpid(), SIGKILL);
}
