/* Asks for the first versions of glibc's functions, as a program that was linked long ago does. */
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stddef.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

__asm__(".symver pthread_cond_init, pthread_cond_init@GLIBC_2.2.5");
__asm__(".symver pthread_cond_wait, pthread_cond_wait@GLIBC_2.2.5");
__asm__(".symver pthread_cond_signal, pthread_cond_signal@GLIBC_2.2.5");
__asm__(".symver posix_spawn, posix_spawn@GLIBC_2.2.5");
__asm__(".symver timer_create, timer_create@GLIBC_2.2.5");

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int signalled;

/* These versions use only the first word of a condition variable, and half of a timer's. */
static union {
	pthread_cond_t condition;
	timer_t timer;
	int halves[12];
} old;

static void *wake(void *unused)
{
	pthread_mutex_lock(&mutex);
	signalled = 1;
	pthread_cond_signal(&old.condition);
	pthread_mutex_unlock(&mutex);
	return NULL;
}

int main(void)
{
	char *arguments[] = { "./script", NULL };
	pthread_t thread;
	pid_t child;

	old.halves[2] = old.halves[8] = 77;
	pthread_cond_init(&old.condition, NULL);
	pthread_mutex_lock(&mutex);
	pthread_create(&thread, NULL, wake, NULL);
	while (!signalled)
		pthread_cond_wait(&old.condition, &mutex);
	pthread_mutex_unlock(&mutex);
	pthread_join(thread, NULL);
	if (old.halves[2] != 77 || old.halves[8] != 77)
		return 1;
	old.halves[1] = 77;
	if (timer_create(CLOCK_MONOTONIC, NULL, &old.timer) || old.halves[1] != 77)
		return 2;
	return posix_spawn(&child, *arguments, NULL, NULL, arguments, environ) || wait(NULL) < 0;
}
