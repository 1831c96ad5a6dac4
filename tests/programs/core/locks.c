/* locks ROUNDS: two threads use each kind of lock. A third is detached. */
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t plain_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t recursive_mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_spinlock_t spin;
static pthread_barrier_t barrier;
static sem_t detached_ran;
static long rounds;

static void *work(void *unused)
{
	pthread_barrier_wait(&barrier);
	for (long i = 0; i < rounds; i++) {
		pthread_mutex_lock(&plain_mutex);
		pthread_mutex_unlock(&plain_mutex);
		pthread_mutex_lock(&recursive_mutex);
		pthread_mutex_lock(&recursive_mutex);
		pthread_mutex_unlock(&recursive_mutex);
		pthread_mutex_unlock(&recursive_mutex);
		pthread_rwlock_rdlock(&table_lock);
		pthread_rwlock_unlock(&table_lock);
		pthread_rwlock_wrlock(&table_lock);
		pthread_rwlock_unlock(&table_lock);
		pthread_spin_lock(&spin);
		pthread_spin_unlock(&spin);
	}
	return unused;
}

static void *report_in(void *unused)
{
	pthread_setname_np(pthread_self(), "reporter");
	sem_post(&detached_ran);
	pthread_exit(unused);
}

int main(int argc, char **argv)
{
	pthread_t worker, detached;

	rounds = atol(argv[1]);
	pthread_spin_init(&spin, PTHREAD_PROCESS_PRIVATE);
	pthread_barrier_init(&barrier, NULL, 2);
	sem_init(&detached_ran, 0, 0);
	pthread_create(&worker, NULL, work, NULL);
	pthread_setname_np(worker, "worker");
	work(NULL);
	pthread_join(worker, NULL);
	pthread_create(&detached, NULL, report_in, NULL);
	pthread_detach(detached);
	return sem_wait(&detached_ran);
}
