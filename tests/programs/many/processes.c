/* Starts and awaits a child in each round. Most are of vfork and end at once, since a child with a
 * spool of its own takes a millisecond and two files in the archive. */
#include "many.h"

#include <spawn.h>
#include <sys/wait.h>

#ifndef ROUNDS_PER_SPOOL
#define ROUNDS_PER_SPOOL 200
#endif

static char *const arguments[] = { "true", NULL };

static void await(int round, pid_t child)
{
	siginfo_t information;

	switch (round % 5) {
		FORM(0, CHECK(CALL(waitpid, child, NULL, 0) == child))
		FORM(1, CHECK(CALL(wait, NULL) == child))
		FORM(2, CHECK(CALL(wait3, NULL, 0, NULL) == child))
		FORM(3, CHECK(CALL(wait4, child, NULL, 0, NULL) == child))
		FORM(4, CHECK(!CALL(waitid, P_PID, child, &information, WEXITED)))
	}
}

static pid_t start_briefly(void)
{
	EXPECT("calls vfork", 1);

	/* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork) */
	pid_t child = vfork();

	if (!child)
		_exit(0);
	return child;
}

static void start_with_spool(int turn)
{
	pid_t child;

	if (turn % 2) {
		CHECK(!CALL(posix_spawn, &child, "/bin/true", NULL, NULL, arguments, environ));
	} else if (!(child = CALL(fork))) {
		execv("/bin/true", arguments);
		_exit(1);
	}
	await(turn, child);
}

int main(void)
{
	for (int round = 0; round < ROUNDS; round++) {
		await(round, start_briefly());
		CHECK(execve("missing", arguments, environ) == -1); /* An exec has no region. */
		if (round % ROUNDS_PER_SPOOL == 0)
			start_with_spool(round / ROUNDS_PER_SPOOL);
	}
	CHECK(!CALL(system, ":") && !CALL(pclose, CALL(popen, ":", "r")));
	return write_expectations();
}
