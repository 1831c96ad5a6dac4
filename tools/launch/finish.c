#include "tools/launch/finish.h"

#include "tools/common/files.h"
#include "tools/common/message.h"
#include "tools/common/text.h"
#include "tools/convert/spool.h"
#include "tools/launch/job.h"
#include "tools/launch/starter.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
	NEWCOMER_SECONDS = 1,
	WATCH_SECONDS = 15, /* For a job starter to kill the other ranks. */
	LONGEST_NAP_MICROSECONDS = 200000,
};

void finish_lift_limits(void)
{
	static const int resources[] = { RLIMIT_FSIZE, RLIMIT_NOFILE, RLIMIT_AS, RLIMIT_DATA,
					 RLIMIT_CPU };
	cpu_set_t all;

	for (size_t i = 0; i < G_N_ELEMENTS(resources); i++) {
		struct rlimit limit;

		if (!getrlimit(resources[i], &limit))
			setrlimit(resources[i], &(struct rlimit){ limit.rlim_max, limit.rlim_max });
	}
	(void)signal(SIGXFSZ, SIG_IGN);
	memset(&all, 0xff, sizeof all);
	sched_setaffinity(0, sizeof all, &all);
}

struct census finish_await(const char *folder, bool whole_launch, double patience)
{
	g_autoptr(GTimer) timer = g_timer_new();

	for (gulong nap = 1000;; nap = MIN(2 * nap, LONGEST_NAP_MICROSECONDS)) {
		struct census census = census_take(folder, whole_launch);
		bool newcomer = census.activity == JOB_HAS_NEWCOMER;

		if (census.activity == JOB_OVER ||
		    g_timer_elapsed(timer, NULL) >= (newcomer ? NEWCOMER_SECONDS : patience))
			return newcomer ? (struct census){ JOB_OVER } : census;
		g_usleep(nap);
	}
}

static bool has_traced_process(const GPtrArray *paths)
{
	for (guint i = 0; i < paths->len; i++) {
		struct spool *spool = spool_open(paths->pdata[i], NULL);
		bool bystander = spool && (spool->header->flags & SPOOL_BYSTANDER);

		spool_free(spool);
		if (!bystander)
			return true;
	}
	return false;
}

/* Spools are sized far ahead, which copying tools would take at its word. */
static void trim_spools(const GPtrArray *paths)
{
	for (guint i = 0; i < paths->len; i++) {
		struct spool *spool = spool_open(paths->pdata[i], NULL);
		int fd = spool ? open(spool->path, O_WRONLY | O_NOFOLLOW | O_CLOEXEC) : -1;

		/* One that has marked itself done may still be running its last exit handlers. */
		if (fd >= 0 && lseek(fd, 0, SEEK_END) > (off_t)spool->header->used &&
		    census_is_gone(spool->header) && ftruncate(fd, (off_t)spool->header->used))
			message("cannot shorten %s, which is sparse", spool->path);
		if (fd >= 0)
			close(fd);
		spool_free(spool);
	}
}

bool finish_convert(const char *folder, struct convert_request request, bool keep_raw, bool *whole,
		    GError **error)
{
	g_autofree char *raw = job_path(folder, NULL);
	g_autoptr(GPtrArray) paths = spool_list(raw);

	request.spools = paths;
	if (!convert(&request, whole, error))
		return false;
	if (!g_str_equal(request.output, folder))
		return true;

	keep_raw = keep_raw || !*whole || folder_has(raw, JOB_KEEP_FILE);
	job_close(folder, !keep_raw);
	if (keep_raw && *whole)
		trim_spools(paths);
	return true;
}

static void convert_job(const char *folder)
{
	int lock = job_lock(folder);
	g_autofree char *raw = job_path(folder, NULL), *word = text_shell_word(folder);
	g_autoptr(GPtrArray) paths = spool_list(raw);
	g_autoptr(GError) error = NULL;
	struct job_settings settings;
	bool whole;

	/* Another process may have been last too, and have done it all while we waited. */
	if (!job_read_settings(folder, &settings)) {
		if (!folder_has(folder, "traces.otf2") && (lock < 0 || !paths->len))
			message("there is no trace: %s was moved or removed during the run",
				folder);
	} else if (!has_traced_process(paths)) {
		message("no process was traced, so there is no archive");
		job_close(folder, true);
		rmdir(folder);
	} else {
		struct filter *filter = filter_new();
		struct convert_request request = { .output = folder,
						   .rules.filter = filter,
						   .quiet = settings.quiet };

		job_read_filter(folder, filter);
		if (!finish_convert(folder, request, false, &whole, &error))
			message("%s. The spools are kept: run `tracerun convert %s`, with -o for "
				"another folder",
				error->message, word);
		filter_free(filter);
	}
	close(lock);
}

/* The ranks that are about to be killed cannot finish the job, so a watcher stays behind. It holds
 * none of the job starter's pipes, or the starter would wait for it. */
static void leave_watcher(const char *folder)
{
	if (fork() != 0)
		return;
	setsid();
	for (int null = open("/dev/null", O_RDWR), fd = 0; fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
	closefrom(STDERR_FILENO + 1);
	if (finish_await(folder, true, WATCH_SECONDS).activity == JOB_OVER)
		convert_job(folder);
	_exit(0);
}

enum job_activity finish_if_last(const char *folder, bool failed)
{
	bool is_rank = starter_rank().ranks;

	finish_lift_limits();

	enum job_activity activity = finish_await(folder, is_rank, 0).activity;
	if (activity == JOB_OVER)
		convert_job(folder);
	else if (failed && is_rank)
		leave_watcher(folder);
	return activity;
}
