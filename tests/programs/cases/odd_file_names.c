/* Writes and reads back files whose names hold quotes, a newline, percent signs
 * and invalid UTF-8, plus a 255-byte name and a path of nearly 4,000 bytes.
 * build: -finstrument-functions
 * status: 0
 * calls: round_trip 9
 * io: 100%s%n.dat 4 4
 * io: far.dat 4 4
 * io: plain.dat 4 4
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static void round_trip(const char *name)
{
	char back[4];
	int fd = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0644);
	CHECK(write(fd, "data", 4) == 4 && close(fd) == 0);
	FILE *f = fopen(name, "r");
	CHECK(f && fread(back, 1, 4, f) == 4 && fclose(f) == 0);
	CHECK(memcmp(back, "data", 4) == 0 && unlink(name) == 0);
}

int main(void)
{
	static char longest[256], far[4000];
	round_trip("say \"hi\" it's \\ <b>&,.dat");
	round_trip("two\nlines\t\033.dat");
	round_trip("bad\xff\xfe\xc3.dat");
	round_trip("gr\xc3\xbc\xc3\x9f\xf0\x9f\x93\x81.dat");
	round_trip("100%s%n.dat");
	round_trip(" ");
	round_trip(memset(longest, 'n', 255));
	for (int i = 0; i < 1990; i++)
		strcat(far, "./");
	round_trip(strcat(far, "far.dat"));
	round_trip("plain.dat");
	puts("9 names");
	return 0;
}
