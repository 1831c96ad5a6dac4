/* Two threads take two locks in opposite orders or, with an argument, one of them crashes. */
#include <pthread.h>
#include <stdio.h>

static pthread_mutex_t accounts = PTHREAD_MUTEX_INITIALIZER, journal = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both_hold_one;

static __attribute__((noipa)) int look_up(const int *entry)
{
	return *entry; // NOLINT(clang-analyzer-core.NullDereference): this is the crash.
}

static void *audit(void *crashes)
{
	pthread_mutex_lock(&journal);
	pthread_barrier_wait(&both_hold_one);
	if (crashes && look_up(NULL))
		return NULL;
	pthread_mutex_lock(&accounts);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t auditor;

	pthread_barrier_init(&both_hold_one, NULL, 2);
	pthread_create(&auditor, NULL, audit, argv[1]);
	pthread_mutex_lock(&accounts);
	pthread_barrier_wait(&both_hold_one);
	fclose(fopen("ready0", "w"));
	pthread_mutex_lock(&journal);
	return 1;
}
