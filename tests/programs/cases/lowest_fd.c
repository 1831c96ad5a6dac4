/* Started with only descriptors 0 to 2 open, relies on open returning the lowest
 * free number, including when it replaces standard input by close and open.
 * build: -finstrument-functions
 * status: 0
 * calls: work 200000
 * io: input.dat 5 5
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static volatile int done;

static void work(void)
{
	done++;
}

int main(void)
{
	char text[5];
	CHECK(open("input.dat", O_WRONLY | O_CREAT | O_TRUNC, 0644) == 3);
	CHECK(write(3, "hello", 5) == 5 && close(0) == 0);
	for (int i = 0; i < 200000; i++)
		work();
	CHECK(open("input.dat", O_RDONLY) == 0);
	CHECK(read(0, text, 5) == 5 && memcmp(text, "hello", 5) == 0);
	for (int expected = 4; expected < 20; expected++)
		CHECK(dup(3) == expected);
	puts("descriptors in order");
	return 0;
}
