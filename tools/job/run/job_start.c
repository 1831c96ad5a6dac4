#include "tools/job/run/job_start.h"

#include "tools/base/descriptors.h"
#include "tools/base/files.h"
#include "tools/base/message.h"
#include "tools/base/own_files.h"
#include "tools/job/hosts/starter.h"
#include "tools/job/lifetime/earlier_trace.h"
#include "tools/job/lifetime/procfs.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static bool write_raw_file(const char *folder, const char *name, const void *data, size_t size,
			   GError **error)
{
	g_autofree char *path = job_path(folder, name);

	return job_write_file(path, data, size, error);
}

static bool is_own_job(const char *folder, const char *key)
{
	g_autofree char *found = key ? job_read_text(folder, JOB_KEY_FILE) : NULL;
	struct job_description description;

	return found && g_str_equal(found, key) && job_read_description(folder, &description);
}

/* The description comes last: those who find it need no lock. */
static bool create_job(const char *folder, const struct job_description *description,
		       const char *key, const char *rules, GError **error)
{
	g_autofree char *raw = job_path(folder, NULL), *hosts = job_path(folder, JOB_HOSTS_FOLDER);

	if (!earlier_trace_set_aside(folder, description->force, error))
		return false;
	if (mkdir(raw, 0777) || mkdir(hosts, 0777))
		fail(error, "cannot write to %s: %s; choose another folder with -o", folder,
		     g_strerror(errno));
	else if (write_raw_file(folder, JOB_KEY_FILE, key, strlen(key), error) &&
		 (!*rules ||
		  write_raw_file(folder, JOB_FILTER_FILE, rules, strlen(rules), error)) &&
		 (!description->settings.keep_raw ||
		  write_raw_file(folder, JOB_KEEP_FILE, "", 0, error)) &&
		 write_raw_file(folder, JOB_DESCRIPTION_FILE, description,
				job_description_size(description), error))
		return true;
	own_remove(raw);
	earlier_trace_restore(folder);
	return false;
}

static bool create_planned_job(const char *folder, const struct plan *plan, const char *key,
			       bool made_folder, GError **error)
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
		.made_folder = made_folder,
	};

	g_strlcpy(description.origin, procfs_host(), sizeof description.origin);
	/* A link may lead elsewhere on another host, so it is followed only to recognise DIR. */
	g_strlcpy(description.spool_dir, !g_strcmp0(spool_dir, folder) ? folder : plan->spool_dir ?: "",
		  sizeof description.spool_dir);
	if (!create_job(folder, &description, key ?: "", rules, error))
		return false;
	job_hold(folder);
	return true;
}

static bool holds_job(const char *folder, uint64_t id)
{
	struct job_description found;

	return job_read_description(folder, &found) && found.id == id;
}

bool job_reach(const char *folder, const struct job_description *description, const char *filter,
	       GError **error)
{
	struct job_description local = *description, found;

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
	    (job_has_raw_folder(folder) &&
	     !(job_read_description(folder, &found) && found.is_host_local)))
		return fail(error, "the job in %s is over", folder);
	local.is_host_local = true;
	if (!create_job(folder, &local, "", filter, error))
		return false;
	earlier_trace_discard(folder);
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

/* Ranks wait for each other's turn at the lock. Nobody waits for another job to be converted, only
 * to replace its archive. */
static bool lock_for_start(const char *folder, const char *key, struct lock **lock, GError **error)
{
	if (!key)
		return job_try_lock(folder, lock, error);

	g_autofree char *found = job_read_text(folder, JOB_KEY_FILE);
	g_autoptr(GError) running = NULL;
	if (found && !g_str_equal(found, key) && !earlier_job_has_ended(folder, &running)) {
		/* Unless a peer has just replaced that job with ours. */
		g_autofree char *now = job_read_text(folder, JOB_KEY_FILE);

		if (!g_strcmp0(now, found))
			return fail(error, "%s", running->message);
	}
	*lock = job_lock(folder);
	return true;
}

static char *start_in(const char *given, const struct plan *plan, const char *key, GError **error)
{
	bool is_new = !plan->output || !g_file_test(given, G_FILE_TEST_EXISTS);
	g_autofree char *folder = g_mkdir_with_parents(given, 0777) ? NULL : realpath(given, NULL);

	if (!folder) {
		fail(error, "cannot create the folder %s: %s; choose another with -o", given,
		     g_strerror(errno));
		return NULL;
	}

	/* Of thousands of ranks, only the first few wait for the lock. */
	if (is_own_job(folder, key))
		return g_steal_pointer(&folder);

	AUTO_LOCK lock = NULL;
	if (!lock_for_start(folder, key, &lock, error))
		return NULL;
	return is_own_job(folder, key) || create_planned_job(folder, plan, key, is_new, error)
		       ? g_steal_pointer(&folder)
		       : NULL;
}

/* The job that has the folder may be the other hosts' part of ours. Refusing would kill it if so,
 * and joining would mix two jobs if not. */
static char *start_beside(const char *taken, const struct plan *plan, const char *key,
			  GError **error)
{
	g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA1, key, -1);
	g_autofree char *whole = realpath(taken, NULL);
	g_autofree char *beside = g_strdup_printf("%s-%.8s", whole ?: taken, hash);

	if (!mkdir(beside, 0777))
		message("%s has a job that cannot be told from this one, so the ranks on %s use "
			"%s. "
			"If the two are one job, give both folders to `tracerun convert`",
			taken, procfs_host(), beside);
	return start_in(beside, plan, key, error);
}

char *job_start(const struct plan *plan, const char *program, GError **error)
{
	if (!descriptors_suffice(DESCRIPTORS_FOR_JOB, error))
		return NULL;

	g_autofree char *key = starter_key();
	g_autofree char *given =
		plan->output ? g_strdup(plan->output) : default_folder(program, key);
	g_autoptr(GError) refusal = NULL;
	char *folder = start_in(given, plan, key, &refusal);

	if (!folder && starter_key_is_doubtful(key) && job_is_open(given))
		return start_beside(given, plan, key, error);
	if (!folder)
		g_propagate_error(error, g_steal_pointer(&refusal));
	return folder;
}
