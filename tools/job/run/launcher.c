#include "tools/job/run/launcher.h"

#include "shim/format/process.h"
#include "tools/base/descriptors.h"
#include "tools/base/files.h"
#include "tools/base/message.h"
#include "tools/base/text.h"
#include "tools/job/hosts/host.h"
#include "tools/job/hosts/starter.h"
#include "tools/job/lifetime/earlier_trace.h"
#include "tools/job/lifetime/finish.h"
#include "tools/job/lifetime/limits.h"
#include "tools/job/lifetime/placeholder_spool.h"
#include "tools/job/run/collector.h"
#include "tools/job/run/consumer.h"
#include "tools/job/run/job_start.h"
#include "tools/job/run/program.h"
#include "tools/job/run/signals.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long to wait for processes that outlive the command. After a failure they are being killed.
 */
#define PATIENCE_SECONDS 0.5
#define PATIENCE_AFTER_FAILURE_SECONDS 3.0
#define FIRST_LOOK_SECONDS 0.01
#define LONGEST_LOOK_SECONDS 10.0

/* What the command must find as it would have untraced. */
struct inheritance {
	struct signal_state signals;
	struct rlimit descriptors;
};

static GStrv traced_environment(const char *folder, const char *shim, bool heap)
{
	const char *others = g_getenv("LD_PRELOAD");
	g_autofree char *module = installed_path("lib/" HEAP_MODULE);
	g_autofree char *gpu_module = installed_path("lib/" GPU_MODULE);
	g_autofree char *ours = g_strjoin(":", shim, heap ? module : NULL, NULL);
	g_autofree char *preload =
		others && strstr(others, ours)
			? g_strdup(others)
			: g_strjoin(":", ours, others && *others ? others : NULL, NULL);

	GStrv environment = g_environ_setenv(g_get_environ(), "LD_PRELOAD", preload, TRUE);

	environment = g_environ_setenv(environment, CUDA_INJECTION_VARIABLE, gpu_module, FALSE);
	environment = g_environ_setenv(environment, NVTX_INJECTION_VARIABLE, gpu_module, FALSE);
	return g_environ_setenv(environment, JOB_VARIABLE, folder, TRUE);
}

static pid_t start_command(char **command, char **environment,
			   const struct inheritance *inheritance)
{
	pid_t pid = fork();

	if (pid < 0)
		message("cannot start %s: %s", command[0], g_strerror(errno));
	if (pid != 0)
		return pid;

	signals_give_back(&inheritance->signals);
	setrlimit(RLIMIT_NOFILE, &inheritance->descriptors);
	execvpe(command[0], command, environment);

	int cause = errno;
	message("cannot run %s: %s", command[0],
		cause == ENOENT ? "its interpreter does not exist; check its #! line, also for a "
				  "carriage return"
				: g_strerror(cause));
	_exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE);
}

/* What --force has set aside goes once the new job has traced something, which frees its room. */
static bool settle_earlier_trace(const char *folder)
{
	g_autoptr(GPtrArray) spools = host_reachable_spools(folder);

	if (!job_has_begun_to_trace(spools))
		return false;

	AUTO_LOCK lock = NULL;
	if (!job_try_lock(folder, &lock, NULL))
		return false;
	earlier_trace_discard(folder);
	return true;
}

static int await_command(const char *folder, struct forwarder *forwarder, struct consumer *consumer)
{
	bool has_earlier_trace = !starter_rank().rank && earlier_trace_is_aside(folder);
	bool watching = has_earlier_trace || consumer;
	double seconds = FIRST_LOOK_SECONDS;
	int status = 0;

	while (!forwarder_wait(forwarder, watching ? seconds : -1, &status)) {
		has_earlier_trace = has_earlier_trace && !settle_earlier_trace(folder);
		watching = has_earlier_trace || consumer_start_if_due(consumer);
		seconds = MIN(1.5 * seconds, LONGEST_LOOK_SECONDS);
	}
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

/* Returns the status of the process that did it. */
static int finish_in_child(const char *folder, bool failed, bool quiet)
{
	bool is_rank = starter_rank().ranks;
	pid_t finisher = fork();
	int status = 0;

	if (finisher > 0) {
		waitpid(finisher, &status, 0);
		return status;
	}
	/* A job starter kills its ranks' process groups when one of them fails. */
	if (is_rank)
		setsid();
	else if (finisher == 0)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	finish_as_launcher(folder, failed, quiet || is_rank, NULL);
	if (finisher == 0)
		_exit(0);
	return status;
}

/* In another process: a conversion that runs out of memory must not cost the command its status. */
static void finish(const char *folder, struct consumer *consumer, bool failed, bool quiet)
{
	g_autofree char *word = text_shell_word(folder);
	int status = 0;

	if (!consumer_finish(consumer, failed, &status))
		status = finish_in_child(folder, failed, quiet);
	if (WIFSIGNALED(status))
		message("the conversion ended with signal %d (%s), perhaps for lack of "
			"memory. The spools are kept: run `tracerun convert %s`",
			WTERMSIG(status), g_strsignal(WTERMSIG(status)), word);
}

/* Until we are marked done, stragglers leave the archive to us. Returns whether any is left. */
static bool await_stragglers(const char *folder, bool failed)
{
	allow_interrupt();
	return job_liveness_here(folder, false).activity == JOB_RUNNING &&
	       finish_await(folder, false,
			    failed ? PATIENCE_AFTER_FAILURE_SECONDS : PATIENCE_SECONDS)
			       .activity == JOB_RUNNING;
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
	struct placeholder *placeholder =
		placeholder_open(folder, (uint32_t)getpid(), SPOOL_RUNNING, &error);
	int status = W_EXITCODE(EXIT_LAUNCHER_FAILED, 0);

	if (!placeholder) {
		message("%s", error->message);
		finish_failed_start(folder);
		return status;
	}

	finish_leave_keeper(folder);
	collector_join(folder, placeholder);

	g_auto(GStrv) environment = traced_environment(folder, shim, plan->settings.heap);
	uint64_t before = placeholder_ticks(placeholder);
	struct consumer *consumer = NULL;
	pid_t child = start_command(command, environment, inheritance);
	if (child > 0) {
		struct forwarder *forwarder = forwarder_start(child, command);

		placeholder_note_child(placeholder, DEFINE_CHILD_STARTED, (uint32_t)child, 0,
				       before);
		consumer = consumer_new(folder, plan->settings.quiet);
		status = await_command(folder, forwarder, consumer);
		placeholder_note_child(placeholder, DEFINE_CHILD_ENDED, (uint32_t)child, status,
				       placeholder_ticks(placeholder));
		forwarder_stop(forwarder);
	}
	job_let_go();
	if (!starter_rank().ranks && await_stragglers(folder, status != 0))
		consumer_dismiss(g_steal_pointer(&consumer));
	placeholder_mark_done(placeholder);
	finish(folder, consumer, status != 0, plan->settings.quiet);
	placeholder_free(placeholder);
	return status;
}

int launch(const struct plan *plan, char **command)
{
	struct inheritance inheritance = { signals_take_over(), descriptors_lift_limit() };
	g_autoptr(GError) error = NULL;
	int failure = EXIT_LAUNCHER_FAILED;
	g_autofree char *path =
		limits_leave_memory(&error) ? program_find(command[0], &failure, &error) : NULL;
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
