/* Preloaded, it sets the wall clock of the host "two" 500 s ahead, which no namespace can do. */
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *time)
{
	int result = (int)syscall(SYS_clock_gettime, clock, time);
	struct utsname names;

	if (clock == CLOCK_REALTIME && !uname(&names) && !strcmp(names.nodename, "two"))
		time->tv_sec += 500;
	return result;
}
