/* A signal does not say whether it was sent to one process or to its whole group, in which case the
 * command has it already. So a second process in the group, the witness, keeps all signals pending,
 * and is asked whether it got the same one. A group of its own for the command would take the
 * terminal from the rest of a pipeline, and let it outlive a SIGKILL to the group. */
#include "tools/job/run/signals.h"

#include "tools/base/descriptors.h"

#include <errno.h>
#include <glib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Not "tracerun", which `pkill tracerun` would signal together with the launcher. */
#define WITNESS_NAME "signal-witness"

/* A batch system signals a job's processes one by one, and `timeout` its child before the group. */
static const struct timespec witness_patience = { .tv_nsec = 50000000 };

struct forwarder {
	pid_t child, witness;
	int socket;
};

struct question {
	int number;
	pid_t sender;
	bool forget; /* It only drops the signal, if it has it. */
};

static sigset_t forwarded_signals(void)
{
	static const int job_control[] = { SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT };
	sigset_t signals;

	sigfillset(&signals);
	for (size_t i = 0; i < G_N_ELEMENTS(job_control); i++)
		sigdelset(&signals, job_control[i]);
	return signals;
}

struct signal_state signals_take_over(void)
{
	sigset_t signals = forwarded_signals();
	struct signal_state state;

	sigprocmask(SIG_BLOCK, &signals, &state.mask);
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &state.child_action);
	return state;
}

void signals_give_back(const struct signal_state *state)
{
	sigaction(SIGCHLD, &state->child_action, NULL);
	sigprocmask(SIG_SETMASK, &state->mask, NULL);
}

static bool take_pending(int number, siginfo_t *info, struct timespec patience)
{
	sigset_t only;

	sigemptyset(&only);
	sigaddset(&only, number);
	return sigtimedwait(&only, info, &patience) == number;
}

/* ---- The witness */

static void rename_witness(char **arguments)
{
	const char *last = arguments[g_strv_length(arguments) - 1];
	size_t size = (size_t)(last + strlen(last) - program_invocation_name);

	prctl(PR_SET_NAME, WITNESS_NAME);
	memset(program_invocation_name, 0, size);
	g_strlcpy(program_invocation_name, WITNESS_NAME, size);
}

static _Noreturn void run_witness(int socket, char **arguments)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	rename_witness(arguments);
	dup2(socket, STDIN_FILENO);
	descriptors_close_from(STDIN_FILENO + 1);
	for (struct question asked; read(STDIN_FILENO, &asked, sizeof asked) == sizeof asked;) {
		struct timespec patience = asked.forget ? (struct timespec){ 0 } : witness_patience;
		siginfo_t info;
		bool got =
			take_pending(asked.number, &info, patience) && info.si_pid == asked.sender;

		send(STDIN_FILENO, &got, sizeof got, MSG_NOSIGNAL);
	}
	_exit(0);
}

/* With no witness the answer is no: twice is better than never. */
static bool ask_witness(const struct forwarder *forwarder, struct question question)
{
	bool got = false;

	if (forwarder->witness <= 0)
		return false;
	/* It may have been stopped with the group, and only we been continued. */
	kill(forwarder->witness, SIGCONT);
	return send(forwarder->socket, &question, sizeof question, MSG_NOSIGNAL) > 0 &&
	       read(forwarder->socket, &got, sizeof got) > 0 && got;
}

/* ---- Forwarding */

/* The witness starts after the child, so the child has every signal that the witness has. */
struct forwarder *forwarder_start(pid_t child, char **arguments)
{
	struct forwarder *forwarder = g_new(struct forwarder, 1);
	int ends[2];

	*forwarder = (struct forwarder){ child, -1, -1 };
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return forwarder;
	forwarder->socket = ends[0];
	forwarder->witness = fork();
	if (forwarder->witness == 0)
		run_witness(ends[1], arguments);
	close(ends[1]);
	return forwarder;
}

static bool went_to_group(const struct forwarder *forwarder, const siginfo_t *info)
{
	int number = info->si_signo;

	if (ask_witness(forwarder, (struct question){ number, info->si_pid })) {
		/* The one in hand may have been ours alone, and the group's have come since. */
		if (number < SIGRTMIN && take_pending(number, NULL, (struct timespec){ 0 }))
			ask_witness(forwarder, (struct question){ number, .forget = true });
		return true;
	}
	/* The terminal signals the whole process group, but a hang-up only the session's leader. */
	return info->si_code > 0 && (number == SIGINT || number == SIGQUIT || number == SIGWINCH ||
				     (number == SIGHUP && getsid(0) != getpid()));
}

static void forward(const struct forwarder *forwarder, const siginfo_t *info)
{
	bool from_us = info->si_code <= 0 &&
		       (info->si_pid == forwarder->child || info->si_pid == getpid());
	bool has_it = went_to_group(forwarder, info) && getpgid(forwarder->child) == getpgrp();

	if (!from_us && !has_it)
		kill(forwarder->child, info->si_signo);
}

bool forwarder_wait(struct forwarder *forwarder, double seconds, int *status)
{
	sigset_t signals = forwarded_signals();
	struct timespec limit = { (time_t)seconds,
				  (long)((seconds - (double)(time_t)seconds) * 1e9) };
	siginfo_t info;

	while (!waitpid(forwarder->child, status, WNOHANG)) {
		int number = sigtimedwait(&signals, &info, seconds < 0 ? NULL : &limit);

		if (number > 0 && number != SIGCHLD)
			forward(forwarder, &info);
		else if (number < 0 && errno == EAGAIN)
			return false;
	}
	return true;
}

void forwarder_stop(struct forwarder *forwarder)
{
	if (forwarder->witness > 0) {
		kill(forwarder->witness, SIGKILL);
		waitpid(forwarder->witness, NULL, 0);
	}
	if (forwarder->socket >= 0)
		close(forwarder->socket);
	g_free(forwarder);
}
