/* Scenes in which opens or bytes are easily counted twice, lost, or given to the wrong file. */
#include <aio.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shim/sys.h"

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))
#define NEW (O_RDWR | O_CREAT)

static char data[10000];

static void opens(void)
{
	for (int i = 0; i < 10; i++) {
		fclose(fopen("fopen", "a"));
		fclose(fdopen(open("fdopen", NEW, 0600), "w"));
		CHECK(freopen("freopen", "a", stdin));
		CHECK(!fopen("missing", "r"));

		int fd = open("dup", NEW, 0600);
		close(dup(fd));
		close(fd);
	}

	FILE *file = fopen("flushed", "w");
	CHECK(fputs("x", file) >= 0 && !fflush(file) && read(fileno(file), data, 1) < 0);
	fclose(fdopen(dup(STDOUT_FILENO), "w"));
}

static void write_bytes(int fd, int count)
{
	while (count--)
		CHECK(write(fd, data, 1) == 1);
}

/* After so many writes in a row, only a wrapper can tell at once. */
static void through_syscall(void)
{
	int fd = open("first", NEW, 0600);

	write_bytes(fd, 5000);
	CHECK(!syscall(SYS_close, fd) && syscall(SYS_openat, AT_FDCWD, "second", NEW, 0600) == fd);
	write_bytes(fd, 2000);
	CHECK(syscall(SYS_dup3, open("third", NEW, 0600), fd, 0) == fd);
	write_bytes(fd, 3000);
	CHECK(!syscall(SYS_close, fd) && memfd_create("fourth", 0) == fd);
	write_bytes(fd, 4000);
	CHECK(syscall(SYS_close, -1) == -1 && errno == EBADF && syscall(SYS_getpid) == getpid());
}

static void inline_calls(void)
{
	int fd = open("first", NEW, 0600);

	write_bytes(fd, 10);
	CHECK(!SYS(close, fd) && SYS(openat, AT_FDCWD, "second", NEW, 0600) == fd);
	write_bytes(fd, 20);
	CHECK(!rename("second", "renamed"));
	write_bytes(fd, 20);
}

static void *reap(void *block)
{
	while (aio_error(block) == EINPROGRESS)
		usleep(100);
	return NULL;
}

static void write_unasked(struct aiocb *block)
{
	CHECK(!aio_write(block));
	while (__atomic_load_n(&block->__error_code, __ATOMIC_ACQUIRE) == EINPROGRESS)
		usleep(100);
}

static void asynchronous(void)
{
	static struct aiocb block = { .aio_buf = data, .aio_nbytes = 100 }, cleared;
	pthread_t thread;

	block.aio_fildes = open("handed", NEW, 0600);
	for (int i = 0; i < 3; i++) {
		CHECK(!aio_write(&block) && !pthread_create(&thread, NULL, reap, &block));
		pthread_join(thread, NULL);
	}
	cleared = block;
	block.aio_fildes = open("unasked", NEW, 0600);
	write_unasked(&block);
	write_unasked(&block);
	cleared.aio_fildes = open("cleared", NEW, 0600);
	write_unasked(&cleared);
	memset(&cleared, 0, sizeof cleared);
}

static void *idle(void *unused)
{
	pause();
	return NULL;
}

static void leave_streams(const char *how)
{
	FILE *in = fopen("input", "r"), *out = fopen("output", "w");
	pthread_t thread;

	for (int i = 0; i < 100; i++)
		putc_unlocked(getc_unlocked(in), out);
	if (!fork())
		_exit(getc_unlocked(in));
	wait(NULL);
	if (!strcmp(how, "exec")) {
		pthread_create(&thread, NULL, idle, NULL);
		execl("/missing", "missing", NULL);
		execl("/bin/true", "true", NULL);
	}
	_exit(0);
}

static void read_little(void)
{
	for (int i = 0; i < 500; i++) {
		FILE *file = fopen("input", "r");

		CHECK(fread(data, 2, 1, file) && !fseek(file, 8000, SEEK_SET) &&
		      fread(data, 2, 1, file));
		fclose(file);
	}
}

int main(int argc, char **argv)
{
	const char *scene = argv[argc - 1];

	if (!strcmp(scene, "opens"))
		opens();
	else if (!strcmp(scene, "syscall"))
		through_syscall();
	else if (!strcmp(scene, "inline"))
		inline_calls();
	else if (!strcmp(scene, "asynchronous"))
		asynchronous();
	else if (!strcmp(scene, "little"))
		read_little();
	else
		leave_streams(scene);
	return 0;
}
