/* scattered FILES OPERATIONS: writes small pieces at random places of that many files. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	long files = argc > 2 ? strtol(argv[1], NULL, 10) : 1,
	     operations = argc > 2 ? strtol(argv[2], NULL, 10) : 0;

	for (long file = 0; file < files; file++) {
		char name[32];

		snprintf(name, sizeof name, "scattered.%ld", file);

		int fd = open(name, O_WRONLY | O_CREAT, 0644);
		for (long i = 0; i < operations / files; i++)
			if (pwrite(fd, "x", 1, 2 * (random() % operations / files)) != 1)
				return 1;
		close(fd);
		unlink(name);
	}
	return 0;
}
