/* Checks that errno is zero at start-up, is right after failing calls, and is
 * left alone by function calls and successful I/O, also in a new thread.
 * build: -finstrument-functions -pthread
 * status: 0
 * calls: nothing 400000
 * calls: exercise 2
 * io: out.dat 0 2
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))
#define ERRNO (*(volatile int *)&errno)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void nothing(void)
{
}

static void *exercise(void *arg)
{
	char c;
	CHECK(open("missing/file", O_RDONLY) == -1 && ERRNO == ENOENT);
	CHECK(read(-1, &c, 1) == -1 && ERRNO == EBADF);
	CHECK(fopen("missing/file", "r") == NULL && ERRNO == ENOENT);
	CHECK(close(987) == -1 && ERRNO == EBADF);
	ERRNO = EDOM;
	for (int i = 0; i < 200000; i++) {
		nothing();
		CHECK(ERRNO == EDOM);
	}
	int fd = open("out.dat", O_WRONLY | O_CREAT | O_APPEND, 0644);
	CHECK(write(fd, "x", 1) == 1 && ERRNO == EDOM);
	CHECK(pthread_mutex_lock(&lock) == 0 && pthread_mutex_trylock(&lock) == EBUSY);
	CHECK(pthread_mutex_unlock(&lock) == 0 && ERRNO == EDOM);
	CHECK(read(fd, &c, 1) == -1 && ERRNO == EBADF);
	int ends[2];
	CHECK(pipe(ends) == 0);
	ERRNO = EDOM;
	CHECK(write(ends[1], "x", 1) == 1 && read(ends[0], &c, 1) == 1);
	CHECK(close(fd) == 0 && ERRNO == EDOM);
	return arg;
}

int main(void)
{
	pthread_t t;
	int at_start = ERRNO;
	exercise(NULL);
	CHECK(pthread_create(&t, NULL, exercise, NULL) == 0 && pthread_join(t, NULL) == 0);
	CHECK(at_start == 0);
	puts("errno intact");
	return 0;
}
