/* Four threads with the smallest allowed stack each keep a 4 KiB buffer on it,
 * make many calls and write the buffer to a file.
 * build: -finstrument-functions -pthread -Wl,-z,now
 * status: 0
 * calls: worker 4
 * calls: fill 163840
 * io: out.dat 0 16384
 */
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static void fill(char *slot, int i)
{
	*slot = (char)('a' + i % 26);
}

static void *worker(void *arg)
{
	char buffer[4096];
	for (int i = 0; i < 40960; i++)
		fill(&buffer[i % 4096], i);
	int fd = open("out.dat", O_WRONLY | O_CREAT | O_APPEND, 0644);
	return write(fd, buffer, sizeof buffer) == 4096 && close(fd) == 0 ? arg : NULL;
}

int main(void)
{
	pthread_attr_t attr;
	pthread_t t[4];
	void *result;
	CHECK(pthread_attr_init(&attr) == 0);
	CHECK(pthread_attr_setstacksize(&attr, PTHREAD_STACK_MIN) == 0);
	for (int i = 0; i < 4; i++)
		CHECK(pthread_create(&t[i], &attr, worker, t) == 0);
	for (int i = 0; i < 4; i++)
		CHECK(pthread_join(t[i], &result) == 0 && result == t);
	puts("joined 4");
	return 0;
}
