/* One process with the fault that the argument names: lock, tiny_writes, openmp or child. */
#include <fcntl.h>
#include <omp.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	THREADS = 3,
	HOLDS = 4,
	HOLD_MICROSECONDS = 25000,
	RECORDS = 50000,
	DELAY_MICROSECONDS = 300000
};

static pthread_mutex_t ledger_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t quiet_lock = PTHREAD_MUTEX_INITIALIZER;

static void *update_ledger(void *unused)
{
	for (int i = 0; i < HOLDS; i++) {
		pthread_mutex_lock(&ledger_lock);
		usleep(HOLD_MICROSECONDS);
		pthread_mutex_unlock(&ledger_lock);
		pthread_mutex_lock(&quiet_lock);
		pthread_mutex_unlock(&quiet_lock);
	}
	return NULL;
}

static void contend(void)
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, update_ledger, NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

static void dump_records(void)
{
	int fd = open("records.dat", O_WRONLY | O_CREAT | O_TRUNC, 0644);

	for (int i = 0; i < RECORDS; i++)
		if (write(fd, &i, sizeof(i)) != sizeof(i))
			_exit(1);
	close(fd);
}

static void uneven_team(void)
{
#pragma omp parallel num_threads(2)
	if (omp_get_thread_num() == 1)
		usleep(DELAY_MICROSECONDS);
}

static void slow_child(void)
{
	usleep(DELAY_MICROSECONDS);
}

static void await_child(void)
{
	if (fork() == 0) {
		slow_child();
		_exit(0);
	}
	wait(NULL);
}

int main(int argc, char **argv)
{
	if (strcmp(argv[1], "lock") == 0)
		contend();
	else if (strcmp(argv[1], "tiny_writes") == 0)
		dump_records();
	else if (strcmp(argv[1], "openmp") == 0)
		uneven_team();
	else
		await_child();
	return 0;
}
