/* Sleeps N times. With a second argument, it first has a child that dies long before it is reaped.
 */
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	if (argc > 2) {
		if (fork() == 0) {
			usleep(1);
			raise(SIGKILL);
		}
		usleep(1000000);
		wait(NULL);
	}
	for (long left = strtol(argv[1], NULL, 10); left; left--)
		usleep(50);
	return 0;
}
