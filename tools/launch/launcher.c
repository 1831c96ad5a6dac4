#include "tools/launch/launcher.h"

#include "shim/format/process.h"
#include "tools/common/message.h"
#include "tools/common/text.h"
#include "tools/launch/bystander.h"
#include "tools/launch/collector.h"
#include "tools/launch/finish.h"
#include "tools/launch/job.h"
#include "tools/launch/primer.h"
#include "tools/launch/program.h"
#include "tools/launch/starter.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long to wait for processes that outlive the command. After a failure they are being killed.
 */
#define PATIENCE_SECONDS 0.5
#define PATIENCE_AFTER_FAILURE_SECONDS 3.0

/* What the command must find as it would have untraced. */
struct inheritance {
	sigset_t mask;
	struct sigaction child_action;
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

static struct inheritance take_over_signals(void)
{
	sigset_t signals = forwarded_signals();
	struct inheritance inheritance;

	sigprocmask(SIG_BLOCK, &signals, &inheritance.mask);
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &inheritance.child_action);
	return inheritance;
}

static GStrv traced_environment(const char *folder, const char *shim, bool heap)
{
	const char *others = g_getenv("LD_PRELOAD");
	g_autofree char *module = installed_path("lib/" HEAP_MODULE);
	g_autofree char *ours = g_strjoin(":", shim, heap ? module : NULL, NULL);
	g_autofree char *preload =
		others && strstr(others, ours)
			? g_strdup(others)
			: g_strjoin(":", ours, others && *others ? others : NULL, NULL);

	return g_environ_setenv(g_environ_setenv(g_get_environ(), "LD_PRELOAD", preload, TRUE),
				JOB_VARIABLE, folder, TRUE);
}

static pid_t start_command(char **command, char **environment,
			   const struct inheritance *inheritance)
{
	pid_t pid = fork();

	if (pid < 0)
		message("cannot start %s: %s", command[0], g_strerror(errno));
	if (pid != 0)
		return pid;

	sigaction(SIGCHLD, &inheritance->child_action, NULL);
	sigprocmask(SIG_SETMASK, &inheritance->mask, NULL);
	execvpe(command[0], command, environment);

	int cause = errno;
	message("cannot run %s: %s", command[0],
		cause == ENOENT ? "its interpreter does not exist; check its #! line, also for a "
				  "carriage return"
				: g_strerror(cause));
	_exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE);
}

static bool should_forward(const siginfo_t *info, pid_t child)
{
	if (info->si_code <= 0)
		return info->si_pid != child && info->si_pid != getpid();
	/* The terminal signals the whole process group, but a hang-up only the session's leader. */
	if (info->si_signo == SIGHUP)
		return getsid(0) == getpid();
	return info->si_signo != SIGINT && info->si_signo != SIGQUIT && info->si_signo != SIGWINCH;
}

static int wait_and_forward(pid_t child)
{
	sigset_t signals = forwarded_signals();
	siginfo_t info;
	int status;

	while (waitpid(child, &status, WNOHANG) != child)
		if (sigwaitinfo(&signals, &info) > 0 && info.si_signo != SIGCHLD &&
		    should_forward(&info, child))
			kill(child, info.si_signo);
	return status;
}

/* A further Ctrl-C stops the conversion, and leaves the spools. Other signals were the command's.
 */
static void allow_interrupt(void)
{
	sigset_t interrupt;

	sigemptyset(&interrupt);
	sigaddset(&interrupt, SIGINT);
	sigtimedwait(&interrupt, NULL, &(struct timespec){ 0 });
	sigprocmask(SIG_UNBLOCK, &interrupt, NULL);
}

/* A job starter kills its ranks' process groups when one of them fails. */
static void finish_as_rank(const char *folder, struct bystander *bystander, bool failed)
{
	bystander_mark_done(bystander);

	pid_t finisher = fork();
	if (finisher > 0) {
		waitpid(finisher, NULL, 0);
		return;
	}
	setsid();
	finish_if_last(folder, failed);
	if (finisher == 0)
		_exit(0);
}

static void finish_alone(const char *folder, struct bystander *bystander, bool failed, bool quiet)
{
	g_autofree char *word = text_shell_word(folder);

	allow_interrupt();
	/* Until we are marked done, stragglers leave the archive to us. */
	if (census_take(folder, false).activity == JOB_RUNNING)
		finish_await(folder, false,
			     failed ? PATIENCE_AFTER_FAILURE_SECONDS : PATIENCE_SECONDS);
	bystander_mark_done(bystander);
	if (finish_if_last(folder, failed) != JOB_OVER && !quiet)
		message("processes of the command are still running, and the last will write "
			"%s/traces.otf2; "
			"if it is killed, run `tracerun convert %s`",
			folder, word);
}

static int end_like(int wait_status)
{
	if (WIFEXITED(wait_status))
		return WEXITSTATUS(wait_status);

	int number = WTERMSIG(wait_status);
	sigset_t only;

	/* Our core would overwrite the command's. */
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	sigaction(number, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
	sigemptyset(&only);
	sigaddset(&only, number);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	(void)raise(number);
	return 128 + number;
}

static int run(const struct plan *plan, char **command, const char *folder, const char *shim,
	       const struct inheritance *inheritance)
{
	g_autoptr(GError) error = NULL;
	struct bystander *bystander =
		bystander_open(folder, (uint32_t)getpid(), SPOOL_RUNNING, &error);
	int status = W_EXITCODE(EXIT_LAUNCHER_FAILED, 0);

	if (!bystander) {
		message("%s", error->message);
		if (!starter_rank().ranks)
			job_close(folder, true);
		return status;
	}

	finish_leave_keeper(folder);
	collector_join(folder, bystander);

	g_auto(GStrv) environment = traced_environment(folder, shim, plan->settings.heap);
	uint64_t before = bystander_ticks(bystander);
	pid_t child = start_command(command, environment, inheritance);
	if (child > 0) {
		bystander_note_child(bystander, DEFINE_CHILD_STARTED, (uint32_t)child, 0, before);

		/* A rank's launcher is bound to the rank's cores. */
		struct primer *primer = starter_rank().ranks ? NULL : primer_start(folder);
		status = wait_and_forward(child);
		bystander_note_child(bystander, DEFINE_CHILD_ENDED, (uint32_t)child, status,
				     bystander_ticks(bystander));
		primer_stop(primer);
	}
	if (starter_rank().ranks)
		finish_as_rank(folder, bystander, status != 0);
	else
		finish_alone(folder, bystander, status != 0, plan->settings.quiet);
	bystander_free(bystander);
	return status;
}

int launch(const struct plan *plan, char **command)
{
	struct inheritance inheritance = take_over_signals();
	g_autoptr(GError) error = NULL;
	int failure = EXIT_LAUNCHER_FAILED;
	g_autofree char *path = program_find(command[0], &failure, &error);
	g_autofree char *shim = path ? installed_shim(&error) : NULL;
	g_autofree char *folder = shim ? job_start(plan, command[0], &error) : NULL;

	if (!folder) {
		message("%s", error->message);
		return failure;
	}

	g_autofree char *obstacle = program_obstacle(path);
	if (obstacle)
		message("%s. It runs untraced", obstacle);
	return end_like(run(plan, command, folder, shim, &inheritance));
}
