/* Has an alarm jump out of a read that never ends, and then makes one more call. */
#include <setjmp.h>
#include <signal.h>
#include <unistd.h>

static sigjmp_buf gave_up;
static int silent[2];

static void on_alarm(int signal)
{
	siglongjmp(gave_up, 1);
}

int main(void)
{
	char byte;

	if (sigsetjmp(gave_up, 1))
		return close(silent[0]);
	signal(SIGALRM, on_alarm);
	if (pipe(silent))
		return 1;
	ualarm(300000, 0);
	return (int)read(silent[0], &byte, 1) + 1;
}
