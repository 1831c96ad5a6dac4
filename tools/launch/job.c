#include "tools/launch/job.h"

#include "tools/common/files.h"
#include "tools/common/message.h"
#include "tools/common/text.h"
#include "tools/launch/procfs.h"
#include "tools/launch/starter.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK_FILE ".lock"
#define DISCARDED_FOLDER ".raw-discarded"

char *job_path(const char *folder, const char *name)
{
	return g_build_filename(folder, JOB_RAW_FOLDER, name, NULL);
}

struct lock *job_lock(const char *folder)
{
	return lock_take(folder, LOCK_FILE);
}

char *job_read_text(const char *folder, const char *name)
{
	g_autofree char *path = job_path(folder, name);
	char *text = NULL;

	g_file_get_contents(path, &text, NULL, NULL);
	return text;
}

bool job_write_file(const char *path, const void *data, size_t size, GError **error)
{
	g_autofree char *folder = g_path_get_dirname(path);
	g_autoptr(GError) cause = NULL;

	return g_file_set_contents_full(path, data, (gssize)size,
					G_FILE_SET_CONTENTS_CONSISTENT |
						G_FILE_SET_CONTENTS_ONLY_EXISTING,
					0666, &cause) ||
	       fail(error, "cannot write to %s (%s); choose another folder with -o", folder,
		    cause->message);
}

static bool write_raw_file(const char *folder, const char *name, const void *data, size_t size,
			   GError **error)
{
	g_autofree char *path = job_path(folder, name);

	return job_write_file(path, data, size, error);
}

bool job_read_description(const char *folder, struct job_description *description)
{
	g_autofree char *path = job_path(folder, JOB_DESCRIPTION_FILE), *bytes = NULL;
	size_t size;

	*description = (struct job_description){ 0 };
	if (!g_file_get_contents(path, &bytes, &size, NULL) || size >= sizeof *description ||
	    size < offsetof(struct job_description, spool_dir))
		return false;
	memcpy(description, bytes, size);
	return true;
}

size_t job_description_size(const struct job_description *description)
{
	return offsetof(struct job_description, spool_dir) + strlen(description->spool_dir);
}

void job_read_filter(const char *folder, struct filter *filter)
{
	g_autofree char *saved = job_read_text(folder, JOB_FILTER_FILE);

	if (saved)
		filter_restore(filter, saved);
}

void job_close(const char *folder, bool remove_spools)
{
	g_autofree char *raw = job_path(folder, NULL);
	g_autofree char *description = job_path(folder, JOB_DESCRIPTION_FILE);
	g_autofree char *discarded = g_build_filename(folder, DISCARDED_FOLDER, NULL);

	unlink(description);
	/* All at once: half of the spools would later convert into half of the archive. */
	if (remove_spools && remove_tree(discarded) && !rename(raw, discarded))
		remove_tree(discarded);
}

static bool is_own_job(const char *folder, const char *key)
{
	g_autofree char *found = key ? job_read_text(folder, JOB_KEY_FILE) : NULL;
	struct job_description description;

	return found && g_str_equal(found, key) && job_read_description(folder, &description);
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

/* The description comes last: those who find it need no lock. */
static bool create_job(const char *folder, const struct job_description *description,
		       const char *key, const char *rules, GError **error)
{
	g_autofree char *raw = job_path(folder, NULL), *hosts = job_path(folder, JOB_HOSTS_FOLDER);

	if (!clear_earlier_trace(folder, description->force, error))
		return false;
	if (mkdir(raw, 0777))
		return fail(error, "cannot write to %s: %s; choose another folder with -o", folder,
			    g_strerror(errno));
	mkdir(hosts, 0777);
	if (write_raw_file(folder, JOB_KEY_FILE, key, strlen(key), error) &&
	    (!*rules || write_raw_file(folder, JOB_FILTER_FILE, rules, strlen(rules), error)) &&
	    (!description->settings.keep_raw ||
	     write_raw_file(folder, JOB_KEEP_FILE, "", 0, error)) &&
	    write_raw_file(folder, JOB_DESCRIPTION_FILE, description,
			   job_description_size(description), error))
		return true;
	remove_tree(raw);
	return false;
}

static bool create_planned_job(const char *folder, const struct plan *plan, const char *key,
			       GError **error)
{
	g_autofree char *rules = filter_save(plan->filter);
	g_autofree char *spool_dir = plan->spool_dir ? realpath(plan->spool_dir, NULL) : NULL;
	struct job_description description = {
		.version = TRACERUN_VERSION,
		.id = clock_nanoseconds(CLOCK_REALTIME),
		.settings = plan->settings,
		.collection = plan->collection,
		.clock_chosen = plan->clock_chosen,
		.force = plan->force,
		.no_convert = plan->no_convert,
	};

	g_strlcpy(description.origin, procfs_host(), sizeof description.origin);
	/* A link may lead elsewhere on another host, so it is followed only to recognise DIR. */
	g_strlcpy(description.spool_dir, !g_strcmp0(spool_dir, folder) ? folder : plan->spool_dir ?: "",
		  sizeof description.spool_dir);
	return create_job(folder, &description, key ?: "", rules, error);
}

static bool holds_job(const char *folder, uint64_t id)
{
	struct job_description found;

	return job_read_description(folder, &found) && found.id == id;
}

bool job_reach(const char *folder, const struct job_description *description, const char *filter,
	       GError **error)
{
	struct job_description outpost = *description, found;

	if (holds_job(folder, description->id))
		return true;
	if (g_str_equal(description->origin, procfs_host()))
		return fail(error, "the job in %s is over", folder);
	g_mkdir_with_parents(folder, 0777);

	AUTO_LOCK lock = job_lock(folder);
	if (holds_job(folder, description->id))
		return true;
	/* Then the folder may well be shared, and what it holds is not ours to replace. */
	if (folder_has(folder, "traces.otf2") ||
	    (holds_spools(folder) && !(job_read_description(folder, &found) && found.outpost)))
		return fail(error, "the job in %s is over", folder);
	outpost.outpost = true;
	if (!create_job(folder, &outpost, "", filter, error))
		return false;
	message("%s does not share %s with %s, and keeps its spools in its own. Afterwards, copy "
		"that folder over and give both to `tracerun convert`",
		procfs_host(), folder, description->origin);
	return true;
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

		if (is_own_job(folder, key))
			return folder;

		struct lock *lock = job_lock(folder);
		bool usable = key && !folder_has(folder, "traces.otf2") &&
			      (is_own_job(folder, key) || !folder_has(folder, JOB_RAW_FOLDER));
		lock_release(lock);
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

	/* Of thousands of ranks, only the first few wait for the lock. */
	if (is_own_job(folder, key))
		return g_steal_pointer(&folder);

	AUTO_LOCK lock = job_lock(folder);
	return is_own_job(folder, key) || create_planned_job(folder, plan, key, error)
		       ? g_steal_pointer(&folder)
		       : NULL;
}
