/* Preloaded, it sets the wall clock $SKEW_SECONDS ahead, which no namespace can do. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *time)
{
	const char *skew = clock == CLOCK_REALTIME ? getenv("SKEW_SECONDS") : NULL;
	int result = (int)syscall(SYS_clock_gettime, clock, time);

	if (skew)
		time->tv_sec += strtol(skew, NULL, 10);
	return result;
}
