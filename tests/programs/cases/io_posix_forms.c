/* Moves bytes with each positioned, vectored and kernel-side call, and changes a file's size and
 * name. A bad vector must fail with EFAULT, as it does untraced.
 * build:
 * status: 0
 * calls: preadv2 1
 * calls: ftruncate 1
 * calls: posix_fallocate 1
 * calls: rename 1
 * calls: stat 1
 * calls: mmap 1
 * calls: unlink 1
 * io: source.dat 130 70
 * io: copy.dat 0 90
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static char data[10];
static const struct iovec parts[] = { { data, 4 }, { data + 4, 6 } };

static void write_and_read(int fd)
{
	const struct iovec *volatile nowhere = (void *)8;

	CHECK(write(fd, data, 10) == 10 && writev(fd, parts, 2) == 10);
	CHECK(dprintf(fd, "%10d", fd) == 10);
	CHECK(pwrite(fd, data, 10, 30) == 10 && pwrite64(fd, data, 10, 40) == 10);
	CHECK(pwritev(fd, parts, 2, 50) == 10 && pwritev2(fd, parts, 2, 60, 0) == 10);
	CHECK(pread(fd, data, 10, 0) == 10 && pread64(fd, data, 10, 60) == 10);
	CHECK(preadv(fd, parts, 2, 0) == 10 && preadv2(fd, parts, 2, 0, 0) == 10);
	CHECK(pread(fd, data, 10, 70) == 0 && fdatasync(fd) == 0);
	CHECK(writev(fd, nowhere, 2) == -1 && errno == EFAULT);
}

static void copy_in_kernel(int from, int to)
{
	off_t at = 0;
	int ends[2];

	CHECK(sendfile(to, from, &at, 20) == 20);
	CHECK(copy_file_range(from, &at, to, NULL, 30, 0) == 30);
	at = 0;
	CHECK(pipe(ends) == 0 && splice(from, &at, ends[1], NULL, 40, 0) == 40);
	CHECK(splice(ends[0], NULL, to, NULL, 100, 0) == 40);
}

int main(void)
{
	int source = open("source.dat", O_RDWR | O_CREAT, 0640), copy = creat("copy.dat", 0600);
	struct stat status;

	write_and_read(source);
	copy_in_kernel(source, copy);
	CHECK(mmap(NULL, 70, PROT_READ, MAP_SHARED, source, 0) != MAP_FAILED);
	CHECK(mmap(NULL, 70, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
	CHECK(ftruncate(source, 5) == 0 && posix_fallocate(source, 0, 8) == 0);
	CHECK(rename("source.dat", "renamed.dat") == 0 && stat("renamed.dat", &status) == 0);
	printf("size %ld, mode %o\n", (long)status.st_size, status.st_mode & 0700);
	return unlink("renamed.dat");
}
