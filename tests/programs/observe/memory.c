/* Touches 1,000 and then 3,000 new pages, and uses the heap in ways whose accounts are known. With
 * an argument it closes every descriptor halfway, or is killed at the end. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void *volatile kept;

__attribute__((no_instrument_function)) static inline void touch(size_t pages)
{
	size_t size = (size_t)getpagesize();
	char *memory = mmap(NULL, pages * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);

	madvise(memory, pages * size, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < pages; i++)
		memory[i * size] = 1;
}

static void touch_few(void)
{
	touch(1000);
}

static void touch_many(void)
{
	touch(3000);
}

static void early(void)
{
	free(kept = calloc(1000, 3000));
}

static void *at_peak(void)
{
	return realloc(malloc(10), 8000000);
}

static void leak(void)
{
	for (int i = 0; i < 7; i++)
		kept = strdup("123456789");
}

static void *churn(void *unused)
{
	void *blocks[500];

	for (int round = 0; round < 20; round++) {
		for (int i = 0; i < 500; i++)
			blocks[i] = aligned_alloc(16, 32);
		for (int i = 0; i < 500; i++)
			free(blocks[i * 7 % 500]);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	const char *choice = argc > 1 ? argv[1] : "";
	volatile size_t too_much = SIZE_MAX / 2;
	pthread_t thread;

	touch_few();
	if (!strcmp(choice, "close"))
		closefrom(3);
	touch_many();
	early();

	void *large = at_peak();
	free(realloc(large, too_much) ?: large);
	leak();
	pthread_create(&thread, NULL, churn, NULL);
	churn(NULL);
	pthread_join(thread, NULL);
	puts("ok");
	if (!strcmp(choice, "kill"))
		(void)raise(SIGKILL);
	return 0;
}
