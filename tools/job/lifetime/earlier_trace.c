#include "tools/job/lifetime/earlier_trace.h"

#include "tools/base/files.h"
#include "tools/base/message.h"
#include "tools/base/own_files.h"
#include "tools/base/text.h"
#include "tools/job/hosts/host.h"
#include "tools/job/lifetime/job.h"
#include "tools/job/lifetime/job_liveness.h"
#include "tools/otf2/write/placement.h"

#include <errno.h>
#include <sys/stat.h>

static char *aside_path(const char *folder)
{
	return g_build_filename(folder, EARLIER_TRACE_FOLDER, NULL);
}

bool earlier_job_has_ended(const char *folder, GError **error)
{
	if (!job_has_raw_folder(folder))
		return true;

	struct job_liveness liveness = job_liveness_here(folder, false);
	bool open = job_is_open(folder);
	/* One that has marked itself done may be about to convert. */
	uint32_t pid = liveness.pid ?: open ? job_find_process(folder) : 0;

	if (!pid && !(open && (liveness.activity != JOB_OVER || job_is_held(folder))))
		return true;

	g_autofree char *who = pid ? g_strdup_printf(" (process %u)", pid) : g_strdup("");
	return fail(
		error,
		"the job in %s is still running%s; wait for it, or choose another folder with -o",
		folder, who);
}

/* What cannot be seen from here may be running, and spools on local storage may be on their way. */
static bool has_surely_ended(const char *folder, GError **error)
{
	g_autofree char *local = host_local_folder(folder), *word = text_shell_word(folder);

	if (!job_is_open(folder) || (!hosts_others_are_busy(folder) &&
				     job_liveness_here(folder, true).activity == JOB_OVER &&
				     !(local && g_file_test(local, G_FILE_TEST_IS_DIR))))
		return true;
	return fail(
		error,
		"the job in %s may still be running, or moving its spools, where that cannot be "
		"seen from here. If it has ended, first run `tracerun convert %s` or remove its "
		"raw/",
		folder, word);
}

static bool check_raw_folder(const char *folder, bool force, GError **error)
{
	g_autofree char *raw = job_path(folder, NULL), *word = text_shell_word(folder);
	g_autofree char *foreign = NULL;

	if (!folder_has(folder, JOB_RAW_FOLDER))
		return true;
	if (!job_has_raw_folder(folder) && !job_is_discarded(folder))
		foreign = g_strdup(raw);
	else
		foreign = own_find_foreign(raw);
	if (foreign)
		return fail(
			error,
			"%s is no part of a trace by tracerun; move it, or choose another folder "
			"with -o",
			foreign);
	if (!force)
		return fail(
			error,
			"%s holds the spools of another run; finish that with `tracerun convert "
			"%s`, choose another folder with -o, or replace them with --force",
			folder, word);
	return has_surely_ended(folder, error);
}

static bool move_aside(const char *folder)
{
	g_autofree char *aside = aside_path(folder);
	g_autofree char *raw = job_path(folder, NULL), *raw_aside = job_path(aside, NULL);

	if (!folder_has(folder, JOB_RAW_FOLDER) && !folder_has(folder, ARCHIVE_ANCHOR))
		return true;
	return own_remove(aside) && !mkdir(aside, 0777) &&
	       (!folder_has(folder, JOB_RAW_FOLDER) || own_rename_to_free_name(raw, raw_aside)) &&
	       placement_move(folder, aside);
}

/* A launcher was killed, or could not go on, before its command had started. */
static void undo_failed_start(const char *folder)
{
	if (!earlier_trace_is_aside(folder) || folder_has(folder, ARCHIVE_ANCHOR) ||
	    !has_surely_ended(folder, NULL))
		return;

	g_autoptr(GPtrArray) spools = host_reachable_spools(folder);
	if (job_has_traced_process(spools))
		return;
	job_close(folder, spools);
	earlier_trace_restore(folder);
}

bool earlier_trace_set_aside(const char *folder, bool force, GError **error)
{
	if (!earlier_job_has_ended(folder, error))
		return false;
	undo_failed_start(folder);
	if (!placement_check_choice(folder, force, error) ||
	    !check_raw_folder(folder, force, error))
		return false;
	placement_clean_up(folder);
	if (move_aside(folder))
		return true;
	fail(error, "cannot replace the trace in %s: %s; choose another folder with -o", folder,
	     g_strerror(errno));
	earlier_trace_restore(folder);
	return false;
}

bool earlier_trace_is_aside(const char *folder)
{
	g_autofree char *aside = aside_path(folder);

	return own_is(aside);
}

void earlier_trace_discard(const char *folder)
{
	g_autofree char *aside = aside_path(folder);

	if (!own_remove(aside))
		message("cannot remove the earlier trace, now in %s: %s", aside, g_strerror(errno));
}

bool earlier_trace_restore(const char *folder)
{
	g_autofree char *aside = aside_path(folder);
	g_autofree char *raw = job_path(folder, NULL), *raw_aside = job_path(aside, NULL);

	if (!earlier_trace_is_aside(folder))
		return false;
	if (!placement_move(aside, folder) ||
	    (folder_has(aside, JOB_RAW_FOLDER) && !own_rename_to_free_name(raw_aside, raw)))
		message("cannot put the earlier trace back from %s: %s", aside, g_strerror(errno));
	own_remove_empty_folder(aside);
	return true;
}

bool earlier_trace_take_output(const char *folder, bool force, struct lock **lock, GError **error)
{
	/* If this fails, so will the archive, which says why. */
	g_mkdir_with_parents(folder, 0777);
	return earlier_job_has_ended(folder, error) && job_try_lock(folder, lock, error) &&
	       placement_check_choice(folder, force, error);
}
