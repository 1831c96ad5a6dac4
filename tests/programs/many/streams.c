/* Streams of stdio. Build it with -fno-builtin, or the compiler puts one call for another. */
#include "many.h"

#include <wchar.h>

#define WRITES(bytes, call) ((void)(call), EXPECT("written stream", bytes))
#define READS(bytes, call) ((void)(call), EXPECT("read stream", bytes))

static void put(int round, FILE *stream)
{
	switch (round % 7) {
		FORM(0, WRITES(4, CALL(fwrite, "123\n", 1, 4, stream)))
		FORM(1, WRITES(4, CALL(fputs, "123\n", stream)))
		FORM(2, WRITES(4, CALL(fprintf, stream, "%d\n", 123)))
		FORM(3, WRITES(1, CALL(fputc, '1', stream)))
		FORM(4, WRITES(1, CALL(putc, '1', stream)))
		FORM(5, WRITES(4, CALL(fputs, "123\n", stream)), CALL(fflush, stream))
		FORM(6, WRITES(4, CALL(fputs, "123\n", stream)), CALL(fseek, stream, 0, SEEK_END))
	}
}

/* Reads what put() wrote in the same round. */
static void get(int round, FILE *stream)
{
	static char *line;
	static size_t room;
	char text[8];
	int number;

	switch (round % 7) {
		FORM(0, READS(4, CALL(fread, text, 1, 4, stream)))
		FORM(1, READS(4, CALL(fgets, text, sizeof text, stream)))
		FORM(2, READS(4, CALL(fscanf, stream, "%d%c", &number, text)), CHECK(number == 123))
		FORM(3, READS(1, CALL(fgetc, stream)))
		FORM(4, READS(1, CALL(getc, stream)))
		FORM(5, READS(4, CALL(getline, &line, &room, stream)))
		FORM(6, READS(4, CALL(getdelim, &line, &room, '\n', stream)))
	}
}

static void open_and_close(int round)
{
	FILE *stream = CALL(fopen, "other", "a");

	switch (round % 4) {
		FORM(0, CALL(fputws, L"abc", stream), EXPECT("written other", 3))
		FORM(1, CALL(fwprintf, stream, L"%d", 12), EXPECT("written other", 2))
		FORM(2, stream = CALL(freopen, "other", "r", stream), CALL(rewind, stream))
		FORM(3, CALL(fclose, CALL(fdopen, CALL(dup, fileno(stream)), "a")))
	}
	CHECK(!CALL(fclose, stream));
}

int main(void)
{
	FILE *stream = CALL(fopen, "stream", "w+");

	for (int round = 0; round < ROUNDS; round++) {
		put(round, stream);
		open_and_close(round);
	}
	CALL(rewind, stream);
	for (int round = 0; round < ROUNDS; round++)
		get(round, stream);
	CALL(fclose, stream);
	return write_expectations();
}
