/* Moves single bytes through streams: by calls, by the inline forms, from two threads at once and
 * on a line-buffered stream. One stream is left for exit to flush.
 * build: -O2 -pthread
 * status: 0
 * calls: fputc 10000
 * io: called.dat 10000 10000
 * io: inline.dat 10000 10000
 * io: peeked.dat 10000 10000
 * io: lines.dat 0 10000
 * io: shared.dat 0 60000
 * io: flushed.dat 0 20
 * io: left.dat 0 5003
 */
#include <err.h>
#include <pthread.h>
#include <stdio.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

enum {
	SIZE = 10000
};

static FILE *open_file(const char *name)
{
	FILE *file = fopen(name, "w+");

	CHECK(file);
	return file;
}

static void by_calls(FILE *file)
{
	for (int i = 0; i < SIZE; i++)
		fputc('a', file);
	rewind(file);
	while (getc(file) != EOF)
		continue;
	CHECK(fclose(file) == 0);
}

static void put_inline(FILE *file, int count)
{
	for (int i = 0; i < count; i++)
		putc_unlocked(i % 50 ? 'a' : '\n', file);
}

static void by_inline_forms(FILE *file)
{
	char some[100];

	put_inline(file, SIZE);
	CHECK(fseek(file, 0, SEEK_SET) == 0);
	while (getc_unlocked(file) != EOF)
		if (fread(some, sizeof some, 1, file) != 1)
			break;
	CHECK(fclose(file) == 0);
}

static void peeking(FILE *file)
{
	put_inline(file, SIZE);
	rewind(file);
	for (int byte; (byte = getc(file)) != EOF;)
		CHECK(ungetc(byte == 'a' ? 'a' : '?', file) != EOF && getc(file) != EOF);
	CHECK(fclose(file) == 0);
}

static void *share(void *file)
{
	for (int i = 0; i < SIZE; i++)
		CHECK(putc('a', file) == 'a' && fwrite("bc", 1, 2, file) == 2);
	return NULL;
}

int main(void)
{
	FILE *lines = open_file("lines.dat"), *shared = open_file("shared.dat");
	FILE *flushed = open_file("flushed.dat"), *left = open_file("left.dat");
	pthread_t thread;

	by_calls(open_file("called.dat"));
	by_inline_forms(open_file("inline.dat"));
	peeking(open_file("peeked.dat"));
	CHECK(setvbuf(lines, NULL, _IOLBF, 0) == 0);
	put_inline(lines, SIZE);
	put_inline(flushed, 10);
	CHECK(fflush(NULL) == 0);
	put_inline(flushed, 10);
	CHECK(pthread_create(&thread, NULL, share, shared) == 0);
	share(shared);
	CHECK(pthread_join(thread, NULL) == 0);
	fprintf(left, "%d", 123);
	put_inline(left, 5000);
	return 0;
}
