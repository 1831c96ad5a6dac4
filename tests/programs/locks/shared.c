/* A child holds a lock that its parent waits for. The arguments say what lock, and in what memory.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static struct memory {
	pthread_mutex_t mutex;
	pthread_rwlock_t rwlock;
	volatile int held, released;
} * memory;

static const char *scene, *place;

static bool is(const char *name)
{
	return !strcmp(scene, name);
}

static void map(void)
{
	bool file = !strcmp(place, "file");
	int fd = file ? open("memory", O_RDWR | O_CREAT, 0600) : -1;
	int flags = strcmp(place, "private") ? MAP_SHARED : MAP_PRIVATE;

	CHECK(!file || !ftruncate(fd, sizeof *memory));
	memory = mmap(NULL, sizeof *memory, PROT_READ | PROT_WRITE,
		      file ? flags : flags | MAP_ANONYMOUS, fd, 0);
	CHECK(memory != MAP_FAILED);
}

static void make_locks(void)
{
	pthread_mutexattr_t mutex;
	pthread_rwlockattr_t rwlock;

	pthread_mutexattr_init(&mutex);
	pthread_mutexattr_setpshared(&mutex, PTHREAD_PROCESS_SHARED);
	if (is("robust") || is("unrecoverable"))
		pthread_mutexattr_setrobust(&mutex, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(&memory->mutex, &mutex);
	pthread_rwlockattr_init(&rwlock);
	pthread_rwlockattr_setpshared(&rwlock, PTHREAD_PROCESS_SHARED);
	pthread_rwlock_init(&memory->rwlock, &rwlock);
}

static void unlock(void)
{
	CHECK(!(is("rwlock") ? pthread_rwlock_unlock(&memory->rwlock)
			     : pthread_mutex_unlock(&memory->mutex)));
}

static void use(int times)
{
	for (int i = 0; i < times; i++) {
		CHECK(!(is("rwlock") ? pthread_rwlock_wrlock(&memory->rwlock)
				     : pthread_mutex_lock(&memory->mutex)));
		unlock();
	}
}

static bool is_awaited(void)
{
	const volatile struct memory *now = memory;

	return is("rwlock") ? now->rwlock.__data.__readers >> 3
			    : now->mutex.__data.__lock == 2 || now->mutex.__data.__lock < 0;
}

static __attribute__((noinline)) void hold(int round)
{
	CHECK(!(is("rwlock") ? pthread_rwlock_wrlock(&memory->rwlock)
			     : pthread_mutex_lock(&memory->mutex)));
	memory->held = round;
	while (!is_awaited())
		usleep(100);
	usleep(50000);
	if (is("robust") || is("unrecoverable"))
		raise(SIGKILL);
	unlock();
	while (memory->released < round)
		usleep(100);
}

static __attribute__((noinline)) void await(int round)
{
	while (memory->held < round)
		usleep(100);

	int error = is("rwlock") ? pthread_rwlock_rdlock(&memory->rwlock)
				 : pthread_mutex_lock(&memory->mutex);
	CHECK(error == (is("robust") || is("unrecoverable") ? EOWNERDEAD : 0));
	if (is("robust")) {
		pthread_mutex_consistent(&memory->mutex);
		usleep(500000);
	}
	unlock();
	memory->released = round;
}

int main(int argc, char **argv)
{
	CHECK(argc == 4);
	scene = argv[1];
	place = argv[2];

	int warm_up = atoi(argv[3]), rounds = is("robust") || is("unrecoverable") ? 1 : 3;
	bool apart = !strcmp(place, "private");

	unlink("memory");
	map();
	make_locks();
	use(warm_up);
	if (!fork()) {
		if (!strcmp(place, "file"))
			map();
		use(warm_up);
		for (int round = 1; !apart && round <= rounds; round++)
			hold(round);
		_exit(0);
	}
	for (int round = 1; !apart && round <= rounds; round++)
		await(round);
	for (int i = 0; is("unrecoverable") && i < 3; i++)
		CHECK(pthread_mutex_lock(&memory->mutex) == ENOTRECOVERABLE);
	wait(NULL);
	if (is("remade")) {
		make_locks();
		use(7);
	}
	return 0;
}
