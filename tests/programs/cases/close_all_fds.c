/* Closes every descriptor above 2, first one by one and then with closefrom,
 * and checks that a file opened afterwards receives only its own bytes.
 * build: -finstrument-functions
 * status: 0
 * calls: work 300000
 * io: out.dat 0 4
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static volatile int done;

static void work(void)
{
	done++;
}

static void work_a_lot(void)
{
	for (int i = 0; i < 100000; i++)
		work();
}

int main(void)
{
	work_a_lot();
	for (int fd = 3; fd < 4096; fd++)
		close(fd);
	work_a_lot();
	closefrom(3);
	int out = open("out.dat", O_WRONLY | O_CREAT | O_TRUNC, 0644);
	CHECK(out == 3);
	work_a_lot();
	CHECK(write(out, "mine", 4) == 4 && lseek(out, 0, SEEK_END) == 4);
	puts("file intact");
	return 0;
}
