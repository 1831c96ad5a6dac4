#include "tools/job/hosts/host.h"

#include "tools/base/collections.h"
#include "tools/base/files.h"
#include "tools/base/message.h"
#include "tools/base/own_files.h"
#include "tools/base/text.h"
#include "tools/job/hosts/storage.h"
#include "tools/job/lifetime/job.h"
#include "tools/job/lifetime/procfs.h"
#include "tools/spool/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	MOST_HOSTS_NAMED = 8,
	NAP_MICROSECONDS = 20000,
	/* A process writes its spool's header at once, unless it is killed. */
	HEADER_SECONDS = 2,
};

static char *busy_path(const char *folder)
{
	g_autofree char *name = g_strconcat(JOB_HOSTS_FOLDER "/", procfs_host(), JOB_SUFFIX, NULL);

	return job_path(folder, name);
}

/* The job file's place between two busy times. It remembers what the spools have taken. */
static char *idle_path(const char *folder)
{
	g_autofree char *name = g_strconcat(procfs_host(), ".idle", NULL);

	return job_path(folder, name);
}

static bool read_job_file(const char *path, struct job_file *job)
{
	g_autofree char *bytes = NULL;
	size_t size;

	if (!g_file_get_contents(path, &bytes, &size, NULL) || size != sizeof *job)
		return false;
	memcpy(job, bytes, size);
	job->local_folder[sizeof job->local_folder - 1] = '\0';
	return true;
}

struct lock *host_lock(const char *folder)
{
	g_autofree char *raw = job_path(folder, NULL);
	g_autofree char *name = g_strconcat(procfs_host(), ".", NULL);

	return lock_take(raw, name);
}

/* ---- Joining */

static const char *choose_storage(const char *folder, const struct job_description *description)
{
	if (*description->spool_dir)
		return g_str_equal(description->spool_dir, folder) ? NULL : description->spool_dir;
	/* Spools in a folder that other hosts cannot see will be copied by hand, and moving them
	 * makes them compact. */
	return description->is_host_local || storage_is_networked(folder) ? storage_find_local()
									  : NULL;
}

static void make_local_folder(struct job_file *job, const char *storage, const char *folder)
{
	g_snprintf(job->local_folder, sizeof job->local_folder, "%s/tracerun-spools-XXXXXX",
		   storage);
	if (!g_mkdir_with_parents(storage, 0777) && g_mkdtemp(job->local_folder))
		return;
	message("%s cannot keep its spools in %s (%s), so they go straight to %s", procfs_host(),
		storage, g_strerror(errno), folder);
	job->local_folder[0] = '\0';
}

static void describe_host(const char *folder, const struct job_description *description,
			  struct job_file *job)
{
	g_autofree char *idle = idle_path(folder);
	const char *storage = choose_storage(folder, description);

	if (!read_job_file(idle, job))
		*job = (struct job_file){ TRACERUN_VERSION, .settings = description->settings };
	job->local_folder[0] = '\0';
	if (storage)
		make_local_folder(job, storage, folder);
	if (!description->clock_chosen)
		job->settings.clock_kind = plan_best_clock();
	if (!job->settings.max_size)
		job->settings.max_size =
			MIN(storage_spool_limit(folder), storage_spool_limit(job->local_folder));
}

static bool furnish_local_folder(const struct job_file *job, GError **error)
{
	g_autofree char *raw = job_path(job->local_folder, NULL);
	g_autofree char *path = g_build_filename(job->local_folder, JOB_LOCAL_FILE, NULL);

	if (!*job->local_folder || !access(path, F_OK))
		return true;
	g_mkdir_with_parents(raw, 0700);
	return job_write_file(path, job, sizeof *job, error);
}

bool host_join(const char *folder, struct job_file *job, GError **error)
{
	g_autofree char *busy = busy_path(folder);
	struct job_description description;

	if (!job_read_description(folder, &description))
		return fail(error, "the job in %s is over", folder);
	if (read_job_file(busy, job))
		return furnish_local_folder(job, error);
	describe_host(folder, &description, job);
	if (furnish_local_folder(job, error) && job_write_file(busy, job, sizeof *job, error))
		return true;
	own_remove(job->local_folder);
	return false;
}

/* ---- Spools */

char *host_local_folder(const char *folder)
{
	g_autofree char *busy = busy_path(folder);
	struct job_file job;

	return read_job_file(busy, &job) && *job.local_folder ? g_strdup(job.local_folder) : NULL;
}

char *host_job_file(const char *folder)
{
	g_autofree char *local = host_local_folder(folder);

	return local ? g_build_filename(local, JOB_LOCAL_FILE, NULL) : busy_path(folder);
}

GPtrArray *host_spools(const char *folder)
{
	g_autofree char *local = host_local_folder(folder), *raw = job_path(local ?: folder, NULL);
	g_autofree char *prefix = g_strconcat(raw, "/", procfs_host(), "-", NULL);
	g_autoptr(GPtrArray) all = spool_list(raw);
	GPtrArray *own = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; i < all->len; i++)
		if (g_str_has_prefix(all->pdata[i], prefix))
			g_ptr_array_add(own, g_steal_pointer(&all->pdata[i]));
	return own;
}

GPtrArray *host_reachable_spools(const char *folder)
{
	g_autofree char *local = host_local_folder(folder), *raw = job_path(folder, NULL);
	GPtrArray *paths = spool_list(raw);

	if (job_is_discarded(folder))
		g_ptr_array_set_size(paths, 0);
	if (local)
		list_absorb(paths, host_spools(folder));
	return paths;
}

/* ---- Leaving */

static void show_progress(const char *busy)
{
	utimensat(AT_FDCWD, busy, NULL, 0);
}

/* A pid may have been used before, while this host was last busy. */
static char *free_name(const char *raw, const char *path)
{
	g_autofree char *stem = g_path_get_basename(path);
	char *name = g_strdup(stem);

	*(strrchr(stem, '-') ?: stem) = '\0';
	for (unsigned number = 1; folder_has(raw, name); number++) {
		g_free(name);
		name = g_strdup_printf("%s-%u" SPOOL_SUFFIX, stem, number);
	}
	return name;
}

static bool is_in_use(const char *path, const struct spool *spool)
{
	struct stat status;

	if (spool)
		return procfs_image_is_running(spool->header);
	return !stat(path, &status) && time(NULL) - status.st_mtime < HEADER_SECONDS;
}

static bool move_spools(const char *folder, GError **error)
{
	g_autofree char *raw = job_path(folder, NULL), *busy = busy_path(folder);
	g_autoptr(GPtrArray) paths = host_spools(folder);
	bool moved = true;

	for (guint i = 0; i < paths->len && moved; i++) {
		g_autoptr(GError) damage = NULL;
		struct spool *spool = spool_open(paths->pdata[i], &damage);
		g_autofree char *name = free_name(raw, paths->pdata[i]);
		g_autofree char *target = g_build_filename(raw, name, NULL);

		if (own_is(paths->pdata[i]) && (damage || !is_in_use(paths->pdata[i], spool)))
			moved = storage_move(paths->pdata[i],
					     spool ? spool->header->used : UINT64_MAX, target,
					     show_progress, busy, error);
		spool_free(spool);
	}
	return moved;
}

bool host_leave(const char *folder, GError **error)
{
	g_autofree char *busy = busy_path(folder), *idle = idle_path(folder);
	g_autofree char *local = host_local_folder(folder);

	if (!local) {
		if (!own_move(busy, idle))
			own_remove(busy);
		return true;
	}

	g_autofree char *raw = job_path(local, NULL);
	g_autofree char *job = g_build_filename(local, JOB_LOCAL_FILE, NULL);
	/* Without its job file, a process that starts now asks to join, and waits for our lock. */
	storage_move(job, sizeof(struct job_file), idle, show_progress, busy, NULL);
	if (!move_spools(folder, error))
		return false;

	/* If it is not empty, either a process has just started or somebody has put a file there.
	 */
	g_autoptr(GPtrArray) left = own_remove_empty_folder(raw) ? NULL : spool_list(raw);
	for (guint i = 0; left && i < left->len; i++)
		if (own_is(left->pdata[i]))
			return false;
	own_remove(busy);
	own_remove(local);
	return true;
}

/* ---- All hosts */

/* The paths of at most `most` job files of busy hosts. */
static GPtrArray *list_busy(const char *folder, guint most)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *hosts = job_path(folder, JOB_HOSTS_FOLDER);
	g_autoptr(GDir) dir = g_dir_open(hosts, 0, NULL);

	for (const char *name; dir && paths->len < most && (name = g_dir_read_name(dir));)
		if (g_str_has_suffix(name, JOB_SUFFIX))
			g_ptr_array_add(paths, g_build_filename(hosts, name, NULL));
	return paths;
}

bool hosts_are_busy(const char *folder)
{
	g_autoptr(GPtrArray) paths = list_busy(folder, 1);

	return paths->len;
}

bool hosts_others_are_busy(const char *folder)
{
	g_autoptr(GPtrArray) paths = list_busy(folder, 2);
	g_autofree char *own = busy_path(folder);

	return paths->len > 1 || (paths->len && !g_str_equal(paths->pdata[0], own));
}

static bool holds_spools(const char *path, struct job_file *job)
{
	return read_job_file(path, job) && *job->local_folder;
}

/* A number that changes as hosts move their spools, and is 0 once all have. */
static uint64_t measure_progress(const char *folder)
{
	g_autoptr(GPtrArray) paths = list_busy(folder, G_MAXUINT);
	uint64_t sum = 0;

	for (guint i = 0; i < paths->len; i++) {
		struct job_file job;
		struct stat status;

		if (holds_spools(paths->pdata[i], &job) && !stat(paths->pdata[i], &status))
			sum += 1 + (uint64_t)status.st_mtime;
	}
	return sum;
}

void hosts_await_spools(const char *folder, double patience)
{
	g_autoptr(GTimer) still = g_timer_new();

	for (uint64_t before = 0, now; (now = measure_progress(folder)); before = now) {
		if (now != before)
			g_timer_start(still);
		if (g_timer_elapsed(still, NULL) >= patience)
			return;
		g_usleep(NAP_MICROSECONDS);
	}
}

bool hosts_report_held_spools(const char *folder)
{
	g_autoptr(GPtrArray) paths = list_busy(folder, G_MAXUINT);
	g_autofree char *own = busy_path(folder), *word = text_shell_word(folder);
	unsigned count = 0;

	for (guint i = 0; i < paths->len; i++) {
		g_autofree char *name = g_path_get_basename(paths->pdata[i]);
		struct job_file job;

		if (!g_str_equal(paths->pdata[i], own) && holds_spools(paths->pdata[i], &job) &&
		    count++ < MOST_HOSTS_NAMED)
			message("%.*s still has its spools in %s",
				(int)(strlen(name) - strlen(JOB_SUFFIX)), name, job.local_folder);
	}
	if (count > MOST_HOSTS_NAMED)
		message("... and so have %u more hosts", count - MOST_HOSTS_NAMED);
	if (count)
		message("once their processes have ended, `tracerun convert %s` on those hosts "
			"adds them",
			word);
	return count;
}

void hosts_dismiss(const char *folder)
{
	g_autoptr(GPtrArray) paths = list_busy(folder, G_MAXUINT);
	struct job_file job;

	for (guint i = 0; i < paths->len; i++)
		if (!holds_spools(paths->pdata[i], &job))
			own_remove(paths->pdata[i]);
}
