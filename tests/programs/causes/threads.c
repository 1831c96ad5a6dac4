/* The main thread waits for a late partner, which is a thread or a process, in every way. */
#define _GNU_SOURCE
#include "scenario.h"

#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#define EACH_STEP for (int step = 0; step < STEPS; step++)

static struct {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	pthread_barrier_t barrier;
	sem_t ready;
	int made;
} * shared;
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static mtx_t c11_lock;
static cnd_t c11_changed;
static int ends[2];

static void share(void)
{
	pthread_mutexattr_t lock;
	pthread_condattr_t condition;
	pthread_barrierattr_t barrier;

	shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	pthread_mutexattr_init(&lock);
	pthread_mutexattr_setpshared(&lock, PTHREAD_PROCESS_SHARED);
	pthread_mutex_init(&shared->lock, &lock);
	pthread_condattr_init(&condition);
	pthread_condattr_setpshared(&condition, PTHREAD_PROCESS_SHARED);
	pthread_cond_init(&shared->changed, &condition);
	pthread_barrierattr_init(&barrier);
	pthread_barrierattr_setpshared(&barrier, PTHREAD_PROCESS_SHARED);
	pthread_barrier_init(&shared->barrier, &barrier, 2);
	sem_init(&shared->ready, 1, 0);
	socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
	mtx_init(&c11_lock, mtx_plain);
	cnd_init(&c11_changed);
}

/* ---- One step of either side */

typedef void side(int is_late, int step);

static void work(int is_late)
{
	if (is_late)
		culprit(culprit_ms);
	else
		innocent(SHORT_MS);
}

static void by_barrier(int is_late, int step)
{
	work(is_late);
	pthread_barrier_wait(&shared->barrier);
}

static void evenly(int is_late, int step)
{
	innocent(LONG_MS);
	pthread_barrier_wait(&shared->barrier);
}

static void by_semaphore(int is_late, int step)
{
	work(is_late);
	is_late ? sem_post(&shared->ready) : sem_wait(&shared->ready);
}

static void by_condition(int is_late, int step)
{
	work(is_late);
	pthread_mutex_lock(&shared->lock);
	shared->made += is_late;
	if (is_late)
		pthread_cond_broadcast(&shared->changed);
	while (shared->made <= step)
		pthread_cond_wait(&shared->changed, &shared->lock);
	pthread_mutex_unlock(&shared->lock);
}

static void by_c11(int is_late, int step)
{
	work(is_late);
	mtx_lock(&c11_lock);
	shared->made += is_late;
	if (is_late)
		cnd_signal(&c11_changed);
	while (shared->made <= step)
		cnd_wait(&c11_changed, &c11_lock);
	mtx_unlock(&c11_lock);
}

static void by_lock(int is_late, int step)
{
	innocent(SHORT_MS);
	if (culprit_ms == SHORT_MS)
		culprit(LONG_MS / 2);
	pthread_mutex_lock(&shared->lock);
	if (culprit_ms != SHORT_MS)
		culprit(LONG_MS / 2);
	pthread_mutex_unlock(&shared->lock);
}

static void by_rwlock(int is_late, int step)
{
	if (is_late)
		pthread_rwlock_wrlock(&table_lock);
	pthread_barrier_wait(&shared->barrier);
	if (!is_late)
		pthread_rwlock_rdlock(&table_lock);
	if (is_late)
		culprit(culprit_ms);
	pthread_rwlock_unlock(&table_lock);
	if (!is_late)
		innocent(LONG_MS / 2);
	pthread_barrier_wait(&shared->barrier);
}

static void by_poll(int is_late, int step)
{
	char byte = 0;

	work(is_late);
	if (is_late)
		send(ends[1], &byte, 1, 0);
	else if (poll(&(struct pollfd){ ends[0], POLLIN }, 1, -1))
		recv(ends[0], &byte, 1, 0);
}

static void by_epoll(int is_late, int step)
{
	struct epoll_event event = { EPOLLIN };
	static int set;
	eventfd_t count;

	work(is_late);
	if (is_late) {
		eventfd_write(ends[0], 1);
		return;
	}
	if (!set)
		epoll_ctl(set = epoll_create1(0), EPOLL_CTL_ADD, ends[0], &event);
	epoll_wait(set, &event, 1, -1);
	eventfd_read(ends[0], &count);
}

/* The threads take turns at a serial stage, as those of a pool do. */
static void by_turns(int is_late, int step)
{
	pthread_mutex_lock(&shared->lock);
	while (shared->made % 2 != is_late)
		pthread_cond_wait(&shared->changed, &shared->lock);
	pthread_mutex_unlock(&shared->lock);
	culprit(culprit_ms / 2);
	pthread_mutex_lock(&shared->lock);
	shared->made++;
	pthread_cond_signal(&shared->changed);
	pthread_mutex_unlock(&shared->lock);
	innocent(SHORT_MS / 2);
}

/* ---- Both sides */

static void *late_side(void *take)
{
	EACH_STEP((side *)take)(1, step);
	return NULL;
}

static int late_c11_side(void *take)
{
	return late_side(take) != NULL;
}

static void with_thread(side *take)
{
	pthread_t thread;

	pthread_create(&thread, NULL, late_side, take);
	EACH_STEP
	take(0, step);
	pthread_join(thread, NULL);
}

static void with_process(side *take)
{
	if (!fork())
		exit(late_side(take) != NULL);
	EACH_STEP
	take(0, step);
	wait(NULL);
}

static void c11(void)
{
	thrd_t thread;

	thrd_create(&thread, late_c11_side, by_c11);
	EACH_STEP
	by_c11(0, step);
	thrd_join(thread, NULL);
}

static void events(void)
{
	ends[0] = eventfd(0, EFD_SEMAPHORE);
	with_thread(by_epoll);
}

#define SCENARIOS(X)                                    \
	X(healthy, with_thread, evenly)                 \
	X(barrier, with_thread, by_barrier)             \
	X(condition, with_thread, by_condition)         \
	X(turns, with_thread, by_turns)                 \
	X(rwlock, with_thread, by_rwlock)               \
	X(shared_barrier, with_process, by_barrier)     \
	X(shared_condition, with_process, by_condition) \
	X(shared_semaphore, with_process, by_semaphore) \
	X(shared_lock, with_process, by_lock)           \
	X(socket_poll, with_process, by_poll)

#define DEFINE(name, with, take) \
	static void name(void)   \
	{                        \
		with(take);      \
	}
#define LIST(name, with, take) { #name, name },

SCENARIOS(DEFINE)

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = { SCENARIOS(LIST){ "c11", c11 },
						     { "events", events },
						     { 0 } };

	share();
	return play(argc, argv, scenarios);
}
