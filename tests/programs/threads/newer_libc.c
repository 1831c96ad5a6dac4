/* Prints whether its glibc has pthread_cond_clockwait(), and if so waits once with it. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

int main(void)
{
	pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	pthread_cond_t never = PTHREAD_COND_INITIALIZER;
	int (*wait)(void *, void *, clockid_t, void *) =
		dlsym(RTLD_DEFAULT, "pthread_cond_clockwait");

	puts(wait ? "has it" : "lacks it");
	pthread_mutex_lock(&lock);
	return wait && !wait(&never, &lock, CLOCK_MONOTONIC, &(struct timespec){ 1 });
}
