#include "tools/job/lifetime/finish.h"

#include "tools/base/descriptors.h"
#include "tools/base/files.h"
#include "tools/base/message.h"
#include "tools/base/own_files.h"
#include "tools/base/text.h"
#include "tools/job/hosts/host.h"
#include "tools/job/hosts/starter.h"
#include "tools/job/lifetime/earlier_trace.h"
#include "tools/job/lifetime/job.h"
#include "tools/job/lifetime/limits.h"
#include "tools/job/lifetime/procfs.h"
#include "tools/job/run/collector.h"
#include "tools/spool/damage.h"
#include "tools/spool/reader.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	NEWCOMER_SECONDS = 1,
	WATCH_SECONDS = 15, /* For a job starter to kill the other ranks. */
	MOVE_SECONDS = 10,  /* For another host to get on with moving its spools. */
	KEEPER_NAP_SECONDS = 2,
	LONGEST_NAP_MICROSECONDS = 200000,
};

struct job_liveness finish_await(const char *folder, bool whole_launch, double patience)
{
	g_autoptr(GTimer) timer = g_timer_new();

	for (gulong nap = 1000;; nap = MIN(2 * nap, LONGEST_NAP_MICROSECONDS)) {
		struct job_liveness liveness = job_liveness_here(folder, whole_launch);
		bool newcomer = liveness.activity == JOB_HAS_NEWCOMER;

		if (liveness.activity == JOB_OVER ||
		    g_timer_elapsed(timer, NULL) >= (newcomer ? NEWCOMER_SECONDS : patience))
			return newcomer ? (struct job_liveness){ JOB_OVER } : liveness;
		g_usleep(nap);
	}
}

/* For spools that stay. They are sized far ahead, which copying tools would take at its word. */
static void trim_spools(const GPtrArray *paths)
{
	for (guint i = 0; i < paths->len; i++) {
		struct spool *spool = spool_open(paths->pdata[i], NULL);
		struct stat status;

		if (spool && procfs_can_see(&spool->header->identity) &&
		    !procfs_image_is_running(spool->header))
			spool_seal(spool);
		/* One that has marked itself done may still be running its last exit handlers. */
		if (spool && procfs_process_is_gone(spool->header) && !stat(spool->path, &status) &&
		    (uint64_t)status.st_size > spool->header->used)
			own_shorten(spool->path, spool->header->used);
		spool_free(spool);
	}
}

bool finish_convert(const char *folder, struct convert_request request, bool keep_raw, bool *whole,
		    GError **error)
{
	bool lacks_ranks = false;

	request.lacks_ranks = &lacks_ranks;
	if (g_str_equal(request.output, folder) && earlier_trace_is_aside(folder) &&
	    job_has_traced_process(request.spools))
		earlier_trace_discard(folder);
	if (!convert(&request, whole, error))
		return false;
	if (hosts_report_held_spools(folder))
		*whole = false;
	if (!g_str_equal(request.output, folder))
		return true;

	g_autofree char *raw = job_path(folder, NULL), *local = host_local_folder(folder);
	keep_raw = keep_raw || !*whole || lacks_ranks || local || folder_has(raw, JOB_KEEP_FILE);
	job_close(folder, keep_raw ? NULL : request.spools);
	hosts_dismiss(folder);
	if (keep_raw && *whole)
		trim_spools(request.spools);
	return true;
}

static void leave_spools(const char *folder, const GPtrArray *paths, bool quiet)
{
	g_autofree char *word = text_shell_word(folder);

	earlier_trace_discard(folder);
	job_close(folder, NULL);
	hosts_dismiss(folder);
	trim_spools(paths);
	hosts_report_held_spools(folder);
	if (!quiet)
		message("left the spools in %s/raw; to make the archive: tracerun convert %s",
			folder, word);
}

/* A command that failed before anything was traced, as under a job starter that cannot find its
 * program, costs no earlier trace. */
static void close_empty_job(const char *folder, const GPtrArray *paths, bool failed)
{
	job_close(folder, paths);
	if (!failed)
		earlier_trace_discard(folder);
	message(earlier_trace_restore(folder) ? "no process was traced, so the earlier trace stays"
					      : "no process was traced, so there is no archive");
}

void finish_failed_start(const char *folder)
{
	job_let_go();
	if (starter_rank().ranks)
		return;

	AUTO_LOCK lock = job_lock(folder);
	g_autoptr(GPtrArray) paths = host_reachable_spools(folder);
	job_close(folder, paths);
	earlier_trace_restore(folder);
}

static void convert_job(const char *folder, bool failed, struct head_start *head_start)
{
	struct lock *lock = job_lock(folder);
	g_autofree char *word = text_shell_word(folder);
	g_autoptr(GPtrArray) paths = host_reachable_spools(folder);
	g_autoptr(GError) error = NULL;
	struct job_description job;
	bool whole, empty = false;

	/* Another process may have been last too, and have done it all while we waited. */
	if (!job_read_description(folder, &job)) {
		if (!folder_has(folder, "traces.otf2") && !paths->len)
			message("there is no trace: %s was moved or removed during the run",
				folder);
	} else if (!paths->len) {
		/* Whoever starts a job has a spool, so it is the listing that has failed. */
		message("cannot list the spools, perhaps for lack of memory. They are kept: run "
			"`tracerun convert %s`",
			word);
	} else if (job.no_convert && job_has_traced_process(paths)) {
		leave_spools(folder, paths, job.settings.quiet);
	} else if (job_has_traced_process(paths)) {
		struct filter *filter = filter_new();
		struct convert_request request = { .spools = paths,
						   .output = folder,
						   .rules.filter = filter,
						   .quiet = job.settings.quiet,
						   .head_start = head_start };

		job_read_filter(folder, filter);
		if (!finish_convert(folder, request, false, &whole, &error))
			message("%s. The spools are kept: run `tracerun convert %s`, with -o for "
				"another folder",
				error->message, word);
		filter_free(filter);
	} else if ((empty = !hosts_report_held_spools(folder))) {
		close_empty_job(folder, paths, failed);
	}
	lock_release(lock);
	if (empty && job.made_folder)
		own_remove_empty_folder(folder);
}

/* A process that is killed as it starts leaves an empty spool. So does a host that fails, and that
 * can be ruled out only here and now: while this host is still up, and the job not yet ended. */
static void drop_unbegun_spools(const char *folder)
{
	g_autoptr(GPtrArray) paths = host_spools(folder);
	g_autoptr(GPtrArray) empty = g_ptr_array_new();
	bool same_boot = false;

	for (guint i = 0; i < paths->len; i++) {
		g_autoptr(GError) error = NULL;
		struct spool *spool = spool_open(paths->pdata[i], &error);

		if (spool)
			same_boot |= procfs_can_see(&spool->header->identity);
		else if (!error)
			g_ptr_array_add(empty, paths->pdata[i]);
		spool_free(spool);
	}
	for (guint i = 0; i < empty->len && same_boot && job_is_open(folder); i++) {
		const char *path = empty->pdata[i];
		const char *pid = strrchr(path, '/') + strlen(procfs_host()) + strlen("/-");
		struct process_identity identity;

		if (!g_regex_match_simple("^[0-9]+-[0-9]+\\.", pid, G_REGEX_RAW, 0) ||
		    procfs_identify((uint32_t)strtoul(pid, NULL, 10), &identity))
			continue;
		message("%s is empty: its process ended before it could record", path);
		own_remove(path);
	}
}

struct job_liveness finish_host(const char *folder, bool whole_launch, double patience)
{
	AUTO_LOCK lock = host_lock(folder);
	struct job_liveness liveness = finish_await(folder, whole_launch, patience);
	g_autoptr(GError) error = NULL;

	if (liveness.activity == JOB_OVER) {
		collector_stop(folder);
		drop_unbegun_spools(folder);
	}
	if (liveness.activity != JOB_OVER || host_leave(folder, &error))
		return liveness;
	if (!error)
		return (struct job_liveness){ JOB_HAS_NEWCOMER };

	g_autofree char *word = text_shell_word(folder);
	message("%s. The spools stay on %s; make room, and run `tracerun convert %s` there",
		error->message, procfs_host(), word);
	return liveness;
}

/* The host that ran the job starter has seen the end of the launch. Any other must count. */
static enum job_activity finish_job(const char *folder, bool failed, struct head_start *head_start)
{
	struct job_description job;
	bool whole_launch = job_read_description(folder, &job) &&
			    (starter_rank().ranks || !g_str_equal(job.origin, procfs_host()));
	enum job_activity activity = job_liveness_here(folder, whole_launch).activity;

	if (activity != JOB_RUNNING)
		activity = finish_host(folder, whole_launch, 0).activity;
	if (activity != JOB_OVER)
		return activity;
	if (job.is_host_local)
		return JOB_ON_OTHER_HOSTS;
	if (whole_launch)
		activity = job_liveness_of_launch(folder);
	else
		hosts_await_spools(folder, MOVE_SECONDS);
	/* A daemon that outlives the launcher must not touch the finished folder. */
	if (activity == JOB_OVER && (job.id || !folder_has(folder, "traces.otf2")))
		convert_job(folder, failed, head_start);
	return activity;
}

/* Returns true in a new process that is nobody's child. It holds none of the job starter's pipes,
 * or the starter would wait for it. */
static bool detach(void)
{
	pid_t go_between = fork();

	if (go_between > 0)
		waitpid(go_between, NULL, 0);
	if (go_between != 0)
		return false;
	setsid();
	if (fork() != 0)
		_exit(0);
	for (int null = open("/dev/null", O_RDWR), fd = 0; fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
	descriptors_close_from(STDERR_FILENO + 1);
	return true;
}

/* The ranks that are about to be killed cannot finish the job, so a watcher stays behind. */
static void leave_watcher(const char *folder)
{
	if (!detach())
		return;

	g_autoptr(GTimer) timer = g_timer_new();
	while (finish_await(folder, true, WATCH_SECONDS).activity == JOB_OVER &&
	       finish_job(folder, true, NULL) == JOB_LACKS_RANKS &&
	       g_timer_elapsed(timer, NULL) < WATCH_SECONDS)
		g_usleep(LONGEST_NAP_MICROSECONDS);
	_exit(0);
}

static enum job_activity finish_with(const char *folder, bool failed, struct head_start *head_start)
{
	g_autoptr(GError) error = NULL;

	limits_lift();
	if (!descriptors_suffice(DESCRIPTORS_FOR_JOB, &error)) {
		g_autofree char *word = text_shell_word(folder);

		message("%s. The spools are kept: run `tracerun convert %s`", error->message, word);
		return JOB_OVER;
	}

	enum job_activity activity = finish_job(folder, failed, head_start);
	if (activity != JOB_OVER && failed)
		leave_watcher(folder);
	return activity;
}

void finish_if_last(const char *folder, bool failed)
{
	finish_with(folder, failed, NULL);
}

void finish_as_launcher(const char *folder, bool failed, bool quiet, struct head_start *head_start)
{
	g_autofree char *word = text_shell_word(folder);

	if (finish_with(folder, failed, head_start) != JOB_OVER && !quiet)
		message("processes of the command are still running, and the last will write "
			"%s/traces.otf2; if it is killed, run `tracerun convert %s`",
			folder, word);
}

#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

/* Sleeps, so as not to disturb the job. Linux has pidfd_open() from 5.3 on. */
static void await_end(uint32_t pid)
{
	struct pollfd process = { (int)syscall(SYS_pidfd_open, pid, 0), POLLIN };

	poll(&process, 1, process.fd >= 0 ? -1 : KEEPER_NAP_SECONDS * 1000);
	if (process.fd >= 0)
		close(process.fd);
}

void finish_leave_keeper(const char *folder)
{
	g_autofree char *local = host_local_folder(folder);
	g_autofree char *post = g_build_filename(local ?: "", "keeper", NULL);

	if (!local || mkdir(post, 0700) || !detach())
		return;
	/* A batch system warns every process of the job before it kills them. */
	(void)signal(SIGTERM, SIG_IGN);
	limits_lift();
	while (!access(post, F_OK)) {
		uint32_t pid = job_find_process(folder);

		if (pid)
			await_end(pid);
		else if (finish_job(folder, true, NULL) == JOB_RUNNING)
			g_usleep(LONGEST_NAP_MICROSECONDS);
		else
			break;
	}
	_exit(0);
}
