/* Takes a lock 200,000 times with nobody else around, and then has to wait for it once. */
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static pthread_mutex_t shared_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int held;

static __attribute__((noinline)) void touch(void)
{
	pthread_mutex_lock(&shared_lock);
	pthread_mutex_unlock(&shared_lock);
}

static void *hold(void *unused)
{
	pthread_mutex_lock(&shared_lock);
	held = 1;
	/* glibc marks a mutex with 2 once somebody waits for it. */
	while (__atomic_load_n(&shared_lock.__data.__lock, __ATOMIC_RELAXED) != 2)
		usleep(1000);
	usleep(100000);
	pthread_mutex_unlock(&shared_lock);
	return unused;
}

int main(void)
{
	pthread_t holder;

	for (int i = 0; i < 200000; i++)
		touch();
	pthread_create(&holder, NULL, hold, NULL);
	while (!held)
		continue;
	touch();
	return pthread_join(holder, NULL);
}
