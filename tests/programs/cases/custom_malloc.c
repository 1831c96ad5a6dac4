/* Replaces malloc with a bump allocator behind a pthread mutex and uses it from
 * two threads. It exits with status 2 if the allocator is ever re-entered.
 * build: -finstrument-functions -pthread -fno-builtin
 * status: 0
 * calls: use_block 20000
 * calls: pthread_mutex_lock >=20000
 */
#define _GNU_SOURCE
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static uintptr_t next, end;

void *memalign(size_t align, size_t size)
{
	if (pthread_mutex_lock(&lock) != 0)
		_exit(2);
	align = align < 16 ? 16 : align;
	if (end - next < size + align + 16) {
		size_t span = size + align + (1 << 20);
		void *p = mmap(NULL, span, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			       0);
		if (p == MAP_FAILED)
			_exit(3);
		next = (uintptr_t)p;
		end = next + span;
	}
	size_t *block = (size_t *)((next + 8 + align - 1) & -align);
	block[-1] = size;
	next = (uintptr_t)block + size;
	pthread_mutex_unlock(&lock);
	return block;
}

void *malloc(size_t size)
{
	return memalign(16, size);
}
void *calloc(size_t n, size_t size)
{
	return memalign(16, n * size);
}
void *aligned_alloc(size_t align, size_t size)
{
	return memalign(align, size);
}
int posix_memalign(void **p, size_t a, size_t n)
{
	return (*p = memalign(a, n)) ? 0 : ENOMEM;
}
size_t malloc_usable_size(void *p)
{
	return p ? ((size_t *)p)[-1] : 0;
}
void free(void *p)
{
	(void)p;
}
void *realloc(void *p, size_t size)
{
	size_t old = malloc_usable_size(p);
	return p ? memcpy(malloc(size), p, old < size ? old : size) : malloc(size);
}

static void use_block(void)
{
	free(memset(malloc(40), 1, 40));
}
static void *worker(void *arg)
{
	for (int i = 0; i < 10000; i++)
		use_block();
	return arg;
}

int main(void)
{
	pthread_t t;
	if (pthread_create(&t, NULL, worker, NULL) || worker(NULL) || pthread_join(t, NULL))
		return 1;
	return puts("20000 blocks") < 0;
}
