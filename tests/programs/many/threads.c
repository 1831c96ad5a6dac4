/* Locks, conditions, semaphores and barriers. Each thread takes two files in the archive, so only
 * some rounds start one. */
#include "many.h"

#include <pthread.h>
#include <semaphore.h>
#include <threads.h>

#ifndef ROUNDS_PER_THREAD
#define ROUNDS_PER_THREAD 50
#endif

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t shared = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_spinlock_t spin;
static pthread_barrier_t barrier;
static sem_t semaphore;
static mtx_t c11_mutex;
static cnd_t c11_condition;
static const struct timespec past;

#define HOLDS(take, give, lock, ...)                                   \
	(CHECK(!CALL(take, lock, ##__VA_ARGS__) && !CALL(give, lock)), \
	 RECORDS(ThreadAcquireLock, 1), RECORDS(ThreadReleaseLock, 1))

static void locks(int round)
{
	switch (round % 11) {
		FORM(0, HOLDS(pthread_mutex_lock, pthread_mutex_unlock, &mutex))
		FORM(1, HOLDS(pthread_mutex_trylock, pthread_mutex_unlock, &mutex))
		FORM(2, HOLDS(pthread_mutex_timedlock, pthread_mutex_unlock, &mutex, &past))
		FORM(3, HOLDS(pthread_rwlock_wrlock, pthread_rwlock_unlock, &shared))
		FORM(4, HOLDS(pthread_rwlock_trywrlock, pthread_rwlock_unlock, &shared))
		FORM(5, HOLDS(pthread_rwlock_rdlock, pthread_rwlock_unlock, &shared))
		FORM(6, HOLDS(pthread_rwlock_tryrdlock, pthread_rwlock_unlock, &shared))
		FORM(7, HOLDS(pthread_spin_lock, pthread_spin_unlock, &spin))
		FORM(8, HOLDS(pthread_spin_trylock, pthread_spin_unlock, &spin))
		FORM(9, HOLDS(mtx_lock, mtx_unlock, &c11_mutex))
		FORM(10, HOLDS(mtx_trylock, mtx_unlock, &c11_mutex))
	}
}

static void time_out(void)
{
	CALL(pthread_mutex_lock, &mutex);
	CHECK(CALL(pthread_cond_timedwait, &condition, &mutex, &past));
	CALL(pthread_mutex_unlock, &mutex);
	RECORDS(ThreadAcquireLock, 2);
	RECORDS(ThreadReleaseLock, 2);
}

static void waits(int round)
{
	switch (round % 8) {
		FORM(0, CALL(pthread_cond_signal, &condition))
		FORM(1, CALL(pthread_cond_broadcast, &condition))
		FORM(2, CALL(cnd_signal, &c11_condition))
		FORM(3, time_out())
		FORM(4, CALL(pthread_barrier_wait, &barrier))
		FORM(5, CALL(sem_post, &semaphore), CALL(sem_wait, &semaphore))
		FORM(6, CHECK(CALL(sem_trywait, &semaphore)))
		FORM(7, CHECK(CALL(sem_timedwait, &semaphore, &past)))
	}
}

/* The main thread only waits meanwhile, so this one may use the macros. */
static void *work(void *unused)
{
	HOLDS(pthread_mutex_lock, pthread_mutex_unlock, &mutex);
	return NULL;
}

static void start_thread(void)
{
	pthread_t thread;

	RECORDS(ThreadCreate, 1);
	RECORDS(ThreadWait, 1);
	CHECK(!CALL(pthread_create, &thread, NULL, work, NULL));
	CHECK(!CALL(pthread_join, thread, NULL));
}

int main(void)
{
	pthread_spin_init(&spin, PTHREAD_PROCESS_PRIVATE);
	pthread_barrier_init(&barrier, NULL, 1);
	sem_init(&semaphore, 0, 0);
	CHECK(mtx_init(&c11_mutex, mtx_plain) == thrd_success);
	CHECK(cnd_init(&c11_condition) == thrd_success);
	for (int round = 0; round < ROUNDS; round++) {
		locks(round);
		waits(round);
		if (round % ROUNDS_PER_THREAD == 0)
			start_thread();
	}
	return write_expectations();
}
