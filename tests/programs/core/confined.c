/* confined HOW: makes a million calls after doing something that gets in a tracer's way. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static __attribute__((noinline)) void step(void)
{
	__asm__ volatile("");
}

static int limit_address_space(long extra_bytes)
{
	FILE *statm = fopen("/proc/self/statm", "r");
	char text[100] = "";

	if (!statm || !fgets(text, sizeof text, statm) || fclose(statm))
		return 1;

	rlim_t bytes = (rlim_t)(atol(text) * getpagesize() + extra_bytes);
	return setrlimit(RLIMIT_AS, &(struct rlimit){ bytes, RLIM_INFINITY });
}

static int confine(const char *how)
{
	if (!strcmp(how, "mlockall"))
		return mlockall(MCL_CURRENT | MCL_FUTURE);
	if (!strcmp(how, "little-memory"))
		return limit_address_space(4 << 20);
	if (!strcmp(how, "no-memory"))
		return limit_address_space(-(1 << 20));
	if (!strcmp(how, "setuid"))
		return chroot(".") || setuid(65534);
	return system(how);
}

int main(int argc, char **argv)
{
	if (confine(argv[1]))
		return 77;
	for (int i = 0; i < 1000000; i++)
		step();
	/* The tracer must have left the program most of what it was allowed. */
	if (!strcmp(argv[1], "little-memory") && !malloc(3 << 20))
		return 1;
	return write(1, "done\n", 5) != 5;
}
