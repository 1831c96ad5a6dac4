/* Uses run-time flags and sizes in a fortified build, so its I/O goes through
 * the checking entry points such as __open_2, __read_chk and __fprintf_chk.
 * build: -finstrument-functions -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
 * status: 0
 * calls: with_descriptors 1
 * calls: with_streams 1
 * io: raw.dat 48 16
 * io: text.dat 20 20
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static volatile int read_only = O_RDONLY, length = 16;

static void with_descriptors(void)
{
	char buffer[64];
	int fd = open("raw.dat", O_WRONLY | O_CREAT | O_TRUNC, 0644);
	CHECK(write(fd, "0123456789abcdef", 16) == 16 && close(fd) == 0);
	fd = open("raw.dat", read_only);
	CHECK(read(fd, buffer, length) == 16);
	CHECK(pread(fd, buffer, length, 0) == 16 && close(fd) == 0);
	fd = openat(AT_FDCWD, "raw.dat", read_only);
	CHECK(read(fd, buffer, length) == 16 && close(fd) == 0);
}

static void with_streams(void)
{
	char buffer[64];
	FILE *f = fopen("text.dat", "w");
	CHECK(f && fprintf(f, "%03d\n%016d", length, length) == 20 && fclose(f) == 0);
	CHECK((f = fopen("text.dat", "r")) != NULL);
	CHECK(fgets(buffer, length, f) && strcmp(buffer, "016\n") == 0);
	CHECK(fread(buffer, 1, length, f) == 16 && fclose(f) == 0);
}

int main(void)
{
	with_descriptors();
	with_streams();
	puts("read everything back");
	return 0;
}
