/* Prints a line for each SIGUSR1, SIGINT and SIGRTMIN, and ends at SIGTERM. With an argument it
 * first leaves its process group. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGRTMIN);
	sigaddset(&signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	if (argc > 1)
		setpgid(0, 0);
	dprintf(STDOUT_FILENO, "ready\n");
	for (int number; (number = sigwaitinfo(&signals, NULL)) != SIGTERM;)
		if (number > 0)
			dprintf(STDOUT_FILENO, "got %d\n", number);
	dprintf(STDOUT_FILENO, "end\n");
	return 0;
}
