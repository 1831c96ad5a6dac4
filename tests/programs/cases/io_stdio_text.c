/* Formats and scans text, narrow and wide, in files and through a FIFO. Streams in memory do no
 * I/O, and a cookie stream's bytes count once, where it writes them.
 * build: -O2 -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
 * status: 0
 * calls: fscanf 9005
 * calls: fprintf 6001
 * io: numbers.txt 59998 30000
 * io: short.txt 2 2
 * io: fifo 15000 15000
 * io: lines.txt 14 14
 * io: wide.txt 8012 8012
 * io: cookie.txt 0 6
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static FILE *open_file(const char *name, const char *mode)
{
	FILE *file = fopen(name, mode);

	CHECK(file);
	return file;
}

static void print_numbers(FILE *file, const char *format)
{
	for (int i = 0; i < 3000; i++)
		CHECK(fprintf(file, format, i) > 0);
	CHECK(fclose(file) == 0);
}

static void scan_numbers(FILE *file)
{
	int number;

	while (fscanf(file, "%d", &number) == 1)
		continue;
	printf("last %d, at %ld\n", number, ftell(file));
	CHECK(fclose(file) == 0);
}

static void numbers(void)
{
	FILE *file = open_file("short.txt", "w");

	CHECK(fprintf(file, "%d", 42) == 2 && fclose(file) == 0);
	scan_numbers(open_file("short.txt", "r"));
	print_numbers(open_file("numbers.txt", "w"), "%9d\n");
	CHECK(truncate("numbers.txt", 29999) == 0);
	scan_numbers(open_file("numbers.txt", "r"));
	scan_numbers(open_file("numbers.txt", "rm"));

	CHECK(mkfifo("fifo", 0600) == 0);
	file = fdopen(open("fifo", O_RDONLY | O_NONBLOCK), "r");
	print_numbers(open_file("fifo", "w"), "%4d ");
	scan_numbers(file);
}

static void lines(void)
{
	FILE *file = open_file("lines.txt", "w+");
	char first[16], *line = NULL;
	size_t room = 0;

	CHECK(fputs("one\n", file) >= 0 && fputs_unlocked("two\nthree\n", file) >= 0);
	rewind(file);
	CHECK(fgets(first, sizeof first, file) && getline(&line, &room, file) == 4);
	CHECK(fread(first, sizeof first, 1, file) == 0 && fclose(file) == 0);
	free(line);
}

static void wide(void)
{
	CHECK(setlocale(LC_ALL, "C.UTF-8"));

	FILE *file = open_file("wide.txt", "w");
	wchar_t word[8];
	int number;

	CHECK(fputws(L"gr\u00fc\u00df\n", file) >= 0 && fputwc(L'\u20ac', file) != WEOF);
	CHECK(fwprintf(file, L"%8000d\u00e9", 7) == 8001 && fclose(file) == 0);
	file = open_file("wide.txt", "r");
	CHECK(fgetws(word, 8, file) && fgetwc(file) == L'\u20ac');
	CHECK(fwscanf(file, L"%d%7ls", &number, word) == 2 && fclose(file) == 0);
}

static ssize_t pass_on(void *fd, const char *data, size_t size)
{
	return write(*(int *)fd, data, size);
}

static void without_a_file(void)
{
	int fd = creat("cookie.txt", 0644);
	char fixed[16], *text = NULL;
	size_t size = 0;
	FILE *files[] = { fmemopen(fixed, sizeof fixed, "w"), open_memstream(&text, &size),
			  fopencookie(&fd, "w", (cookie_io_functions_t){ .write = pass_on }) };

	for (int i = 0; i < 3; i++)
		CHECK(fprintf(files[i], "%5d", i) == 5 && putc('!', files[i]) && !fclose(files[i]));
	printf("%s%s\n", fixed, text);
}

int main(void)
{
	numbers();
	lines();
	wide();
	without_a_file();
	return 0;
}
