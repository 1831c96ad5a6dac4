/* Reaches one file through openat, dup, fcntl, fdopen and fileno, then reuses
 * the same descriptor number for a pipe and for a second file.
 * build: -finstrument-functions
 * status: 0
 * calls: put 6
 * io: first.dat 50 50
 * io: second.dat 0 10
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static void put(int fd)
{
	CHECK(write(fd, "0123456789", 10) == 10);
}

int main(void)
{
	char head[20], tail[30];
	struct iovec parts[] = { { head, sizeof head }, { tail, sizeof tail } };
	int dir = open(".", O_RDONLY | O_DIRECTORY), ends[2];
	int fd = openat(dir, "first.dat", O_RDWR | O_CREAT | O_TRUNC, 0644);
	put(fd);
	put(dup(fd));
	put(fcntl(fd, F_DUPFD_CLOEXEC, 50));
	FILE *stream = fdopen(fd, "w");
	CHECK(stream && fputs("abcdefghij", stream) >= 0 && fclose(stream) == 0);

	CHECK(pipe(ends) == 0 && ends[0] == fd);
	put(ends[1]);
	CHECK(read(ends[0], head, 10) == 10 && close(ends[0]) == 0);
	CHECK(creat("second.dat", 0644) == fd);
	put(fd);

	CHECK((stream = fopen("first.dat", "a+")) != NULL);
	put(fileno(stream));
	CHECK(lseek(fileno(stream), 0, SEEK_SET) == 0);
	CHECK(readv(fileno(stream), parts, 2) == 50 && fclose(stream) == 0);
	puts("read back 50");
	return 0;
}
