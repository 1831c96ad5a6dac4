/* stuck CALLS: makes many calls, then creates "stuck" and waits for ever for a lock. */
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t never;

static __attribute__((noinline)) void step(void)
{
	__asm__ volatile("");
}

static void *hoard(void *unused)
{
	pthread_mutex_lock(&lock);
	/* glibc marks a mutex with 2 once somebody waits for it. */
	while (__atomic_load_n(&lock.__data.__lock, __ATOMIC_RELAXED) != 2)
		continue;
	mkdir("stuck", 0755);
	sem_wait(&never);
	return unused;
}

static __attribute__((noinline)) void solve(long calls)
{
	pthread_create(&(pthread_t){ 0 }, NULL, hoard, NULL);
	while (calls--)
		step();
	while (!__atomic_load_n(&lock.__data.__lock, __ATOMIC_RELAXED))
		continue;
	pthread_mutex_lock(&lock);
}

int main(int argc, char **argv)
{
	sem_init(&never, 0, 0);
	alarm(60);
	solve(atol(argv[1]));
}
