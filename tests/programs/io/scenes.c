/* scenes NAME: small pieces of I/O whose records or notes the tests look at. */
#include <err.h>
#include <fcntl.h>
#include <linux/io_uring.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static char megabyte[1 << 20];

static void lifecycle(void)
{
	int fd = open("a.dat", O_RDWR | O_CREAT | O_APPEND, 0644), copy = dup(fd);

	CHECK(pwrite(copy, "abc", 3, 7) == 3 && lseek(fd, -1, SEEK_END) == 2);
	CHECK(read(fd, megabyte, 4095) == 1 && fsync(fd) == 0);
	CHECK(dup2(fd, copy) == copy && close(copy) == 0 && close(fd) == 0);

	FILE *file = fopen("a.dat", "r");
	CHECK(file && fseek(file, 1, SEEK_SET) == 0 && fclose(file) == 0);
	CHECK(unlink("./a.dat") == 0 && open("a.dat", O_RDONLY) == -1);
}

static void reopen(void)
{
	for (int i = 0; i < 3000; i++) {
		int ends[2];

		CHECK(close(creat("a.dat", 0644)) == 0);
		CHECK(pipe(ends) == 0 && close(ends[0]) == 0 && close(ends[1]) == 0);
	}
}

static void bytes(void)
{
	FILE *file = fopen("a.dat", "w");

	CHECK(file && setvbuf(file, megabyte, _IOFBF, 4096) == 0);
	for (int i = 0; i < 1000000; i++)
		fputc('a', file);
	CHECK(fclose(file) == 0);
}

static void visible(void)
{
	CHECK(write(creat("a.dat", 0644), megabyte, sizeof megabyte) == sizeof megabyte);
}

static void raw(void)
{
	CHECK(syscall(SYS_write, creat("a.dat", 0644), megabyte, sizeof megabyte) > 0);
}

static void mapped(void)
{
	visible();
	CHECK(mmap(NULL, sizeof megabyte, PROT_READ, MAP_SHARED, open("a.dat", O_RDONLY), 0) !=
	      MAP_FAILED);
}

static void ring(void)
{
	struct io_uring_params parameters = { 0 };

	CHECK(syscall(SYS_io_uring_setup, 4, &parameters) >= 0);
}

static void killed(void)
{
	int ends[2];

	CHECK(pipe(ends) == 0 && close(ends[0]) == 0 && signal(SIGPIPE, SIG_DFL) != SIG_ERR);
	CHECK(write(ends[1], "a", 1) < -1);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
		{ "lifecycle", lifecycle }, { "reopen", reopen }, { "bytes", bytes },
		{ "visible", visible },     { "raw", raw },       { "mapped", mapped },
		{ "ring", ring },           { "killed", killed },
	};

	for (size_t i = 0; argc == 2 && i < sizeof scenes / sizeof *scenes; i++)
		if (!strcmp(argv[1], scenes[i].name)) {
			scenes[i].play();
			return 0;
		}
	return 2;
}
