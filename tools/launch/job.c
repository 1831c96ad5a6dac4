#include "tools/launch/job.h"

#include "tools/common/files.h"
#include "tools/common/message.h"
#include "tools/common/text.h"
#include "tools/launch/procfs.h"
#include "tools/launch/starter.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* The archive takes about half as much again as the spools, and the program needs room too. */
enum {
	SHARE_OF_FREE_SPACE = 4
};

#define DISCARDED_FOLDER ".raw-discarded"

char *job_path(const char *folder, const char *name)
{
	return g_build_filename(folder, JOB_RAW_FOLDER, name, NULL);
}

int job_lock(const char *folder)
{
	int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0)
		flock(fd, LOCK_EX);
	return fd;
}

static char *read_job_text(const char *folder, const char *name)
{
	g_autofree char *path = job_path(folder, name);
	char *text = NULL;

	g_file_get_contents(path, &text, NULL, NULL);
	return text;
}

/* The file appears whole or not at all, and takes the place of any link. */
static bool write_job_file(const char *folder, const char *name, const void *data, size_t size,
			   GError **error)
{
	g_autofree char *path = job_path(folder, name);
	g_autoptr(GError) cause = NULL;

	return g_file_set_contents_full(path, data, (gssize)size,
					G_FILE_SET_CONTENTS_CONSISTENT |
						G_FILE_SET_CONTENTS_ONLY_EXISTING,
					0666, &cause) ||
	       fail(error, "cannot write to %s (%s); choose another folder with -o", folder,
		    cause->message);
}

static GPtrArray *job_file_paths(const char *folder)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *raw = job_path(folder, NULL);
	g_autoptr(GDir) dir = g_dir_open(raw, 0, NULL);

	for (const char *name; dir && (name = g_dir_read_name(dir));)
		if (g_str_has_suffix(name, JOB_SUFFIX))
			g_ptr_array_add(paths, job_path(folder, name));
	return paths;
}

static bool read_job_file(const char *path, struct job_settings *settings)
{
	g_autofree struct job_file *job = NULL;
	size_t size;

	if (!g_file_get_contents(path, (char **)&job, &size, NULL) || size != sizeof *job)
		return false;
	*settings = job->settings;
	return true;
}

static char *own_job_file(void)
{
	return g_strconcat(procfs_host(), JOB_SUFFIX, NULL);
}

bool job_read_settings(const char *folder, struct job_settings *settings)
{
	g_autofree char *name = own_job_file(), *own = job_path(folder, name);

	if (read_job_file(own, settings))
		return true;

	g_autoptr(GPtrArray) paths = job_file_paths(folder);
	return paths->len && read_job_file(paths->pdata[0], settings);
}

void job_read_filter(const char *folder, struct filter *filter)
{
	g_autofree char *saved = read_job_text(folder, JOB_FILTER_FILE);

	if (saved)
		filter_restore(filter, saved);
}

static bool add_host(const char *folder, struct job_settings settings, GError **error)
{
	struct job_file job = { .version = TRACERUN_VERSION, .settings = settings };
	g_autofree char *name = own_job_file(), *raw = job_path(folder, NULL);
	struct statvfs space;

	if (!settings.max_size)
		job.settings.max_size =
			statvfs(raw, &space) || !space.f_blocks
				? UINT64_MAX / 4
				: (uint64_t)space.f_bavail * space.f_frsize / SHARE_OF_FREE_SPACE;
	return folder_has(raw, name) || write_job_file(folder, name, &job, sizeof job, error);
}

bool job_add_host(const char *folder, GError **error)
{
	int lock = job_lock(folder);
	struct job_settings settings;
	bool added = job_read_settings(folder, &settings)
			     ? add_host(folder, settings, error)
			     : fail(error, "the job in %s is over", folder);

	close(lock);
	return added;
}

void job_close(const char *folder, bool remove_spools)
{
	g_autoptr(GPtrArray) paths = job_file_paths(folder);
	g_autofree char *raw = job_path(folder, NULL);
	g_autofree char *discarded = g_build_filename(folder, DISCARDED_FOLDER, NULL);

	for (guint i = 0; i < paths->len; i++)
		unlink(paths->pdata[i]);
	/* All at once: half of the spools would later convert into half of the archive. */
	if (remove_spools && remove_tree(discarded) && !rename(raw, discarded))
		remove_tree(discarded);
}

static bool is_own_job(const char *folder, const char *key)
{
	g_autofree char *found = key ? read_job_text(folder, JOB_KEY_FILE) : NULL;
	struct job_settings settings;

	return found && g_str_equal(found, key) && job_read_settings(folder, &settings);
}

static bool holds_spools(const char *folder)
{
	g_autofree char *raw = job_path(folder, NULL);

	return folder_has(raw, JOB_KEY_FILE) && !g_file_test(raw, G_FILE_TEST_IS_SYMLINK);
}

static bool clear_earlier_trace(const char *folder, bool force, GError **error)
{
	static const char *const parts[] = { "traces.otf2", "traces.def", "traces",
					     JOB_RAW_FOLDER };
	bool has_archive = folder_has(folder, parts[0]), has_spools = holds_spools(folder);
	g_autofree char *word = text_shell_word(folder);

	if (!force && has_archive)
		return fail(error,
			    "%s already holds a trace; choose another folder with -o, or replace "
			    "it with --force",
			    folder);
	if (!force && has_spools)
		return fail(
			error,
			"%s holds the spools of another run; finish that with `tracerun convert "
			"%s`, choose another folder with -o, or replace them with --force",
			folder, word);
	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
		if (folder_has(folder, parts[i]) && !has_spools &&
		    (!has_archive || g_str_equal(parts[i], JOB_RAW_FOLDER)))
			return fail(error,
				    "%s has a \"%s\" that is no part of a trace; move it, or "
				    "choose another folder with -o",
				    folder, parts[i]);
	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
		g_autofree char *path = g_build_filename(folder, parts[i], NULL);

		if (!remove_tree(path))
			return fail(error, "cannot remove %s: %s; choose another folder with -o",
				    path, g_strerror(errno));
	}
	return true;
}

static bool create_job(const char *folder, const struct plan *plan, const char *key, GError **error)
{
	g_autofree char *raw = job_path(folder, NULL), *rules = filter_save(plan->filter);

	if (!clear_earlier_trace(folder, plan->force, error))
		return false;
	if (mkdir(raw, 0777))
		return fail(error, "cannot write to %s: %s; choose another folder with -o", folder,
			    g_strerror(errno));
	if (write_job_file(folder, JOB_KEY_FILE, key ?: "", key ? strlen(key) : 0, error) &&
	    (!*rules || write_job_file(folder, JOB_FILTER_FILE, rules, strlen(rules), error)) &&
	    (!plan->settings.keep_raw || write_job_file(folder, JOB_KEEP_FILE, "", 0, error)) &&
	    add_host(folder, plan->settings, error))
		return true;
	remove_tree(raw);
	return false;
}

/* All ranks must arrive at the same name, so theirs comes from the key and not from the time. */
static char *default_folder(const char *program, const char *key)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_local();
	g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S");
	g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA1, key ?: "", -1);
	g_autofree char *name = g_strcanon(g_path_get_basename(program),
					   G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-._", '_');
	g_autofree char *stem = key ? g_strdup_printf("tracerun-job-%.8s", hash)
				    : g_strdup_printf("tracerun-%.40s-%s", name, time);

	for (unsigned number = 1;; number++) {
		char *folder =
			number == 1 ? g_strdup(stem) : g_strdup_printf("%s-%u", stem, number);

		if (!mkdir(folder, 0777) || errno != EEXIST)
			return folder;

		int lock = job_lock(folder);
		bool usable = key && !folder_has(folder, "traces.otf2") &&
			      (is_own_job(folder, key) || !folder_has(folder, JOB_RAW_FOLDER));
		close(lock);
		if (usable)
			return folder;
		g_free(folder);
	}
}

char *job_start(const struct plan *plan, const char *program, GError **error)
{
	g_autofree char *key = starter_key();
	g_autofree char *given =
		plan->output ? g_strdup(plan->output) : default_folder(program, key);
	g_autofree char *folder = g_mkdir_with_parents(given, 0777) ? NULL : realpath(given, NULL);

	if (!folder) {
		fail(error, "cannot create the folder %s: %s; choose another with -o", given,
		     g_strerror(errno));
		return NULL;
	}

	int lock = job_lock(folder);
	bool started = is_own_job(folder, key) ? add_host(folder, plan->settings, error)
					       : create_job(folder, plan, key, error);
	close(lock);
	return started ? g_steal_pointer(&folder) : NULL;
}
