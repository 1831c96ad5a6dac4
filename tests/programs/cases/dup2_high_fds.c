/* Points descriptors 3 to 999 at one file with dup2, does some work, and writes
 * one byte through each. The file must hold exactly those bytes.
 * build: -finstrument-functions
 * status: 0
 * calls: work 200000
 * io: out.dat 0 997
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static volatile int done;

static void work(void)
{
	done++;
}

int main(void)
{
	struct stat st;
	int out = open("out.dat", O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0644);
	CHECK(out >= 0);
	for (int fd = 3; fd < 1000; fd++)
		CHECK(dup2(out, fd) == fd);
	for (int i = 0; i < 200000; i++)
		work();
	for (int fd = 3; fd < 1000; fd++)
		CHECK(write(fd, "x", 1) == 1);
	CHECK(stat("out.dat", &st) == 0 && st.st_size == 997);
	puts("997 descriptors");
	return 0;
}
