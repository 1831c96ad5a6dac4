#include "tools/job/lifetime/job.h"

#include "tools/base/files.h"
#include "tools/base/message.h"
#include "tools/base/own_files.h"
#include "tools/spool/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* In DIR/raw while the spools are removed: half of them must not convert into half an archive. */
#define DISCARDED_MARKER OWN_PREFIX "discarded"

#define HOLD_LOCK "running-"

static int held_description = -1;
static struct lock *hold_without_flock;

char *job_path(const char *folder, const char *name)
{
	return g_build_filename(folder, JOB_RAW_FOLDER, name, NULL);
}

struct lock *job_lock(const char *folder)
{
	return lock_take(folder, "");
}

bool job_try_lock(const char *folder, struct lock **lock, GError **error)
{
	return lock_try(folder, "", lock) ||
	       fail(error,
		    "another tracerun is still running in %s; wait for it, or choose another "
		    "folder with -o",
		    folder);
}

void job_hold(const char *folder)
{
	g_autofree char *path = job_path(folder, JOB_DESCRIPTION_FILE);

	held_description = open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
	if (held_description >= 0 && flock(held_description, LOCK_EX))
		lock_try(folder, HOLD_LOCK, &hold_without_flock);
}

void job_let_go(void)
{
	if (held_description >= 0)
		close(held_description);
	held_description = -1;
	g_clear_pointer(&hold_without_flock, lock_release);
}

bool job_is_held(const char *folder)
{
	g_autofree char *path = job_path(folder, JOB_DESCRIPTION_FILE);
	int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	AUTO_LOCK trial = NULL;
	bool held = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) &&
		    (errno == EWOULDBLOCK || !lock_try(folder, HOLD_LOCK, &trial));

	if (fd >= 0)
		close(fd);
	return held;
}

static bool has_own(const char *folder, const char *name)
{
	g_autofree char *path = job_path(folder, name);

	return own_is(path);
}

bool job_has_raw_folder(const char *folder)
{
	return has_own(folder, JOB_KEY_FILE);
}

bool job_is_open(const char *folder)
{
	return has_own(folder, JOB_DESCRIPTION_FILE);
}

bool job_is_discarded(const char *folder)
{
	return has_own(folder, DISCARDED_MARKER);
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

	return own_write(path, data, size) ||
	       fail(error, "cannot write to %s: %s; choose another folder with -o", folder,
		    g_strerror(errno));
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

	if (saved && has_own(folder, JOB_FILTER_FILE))
		filter_restore(filter, saved);
}

void job_close(const char *folder, const GPtrArray *used_spools)
{
	g_autofree char *raw = job_path(folder, NULL);
	g_autofree char *description = job_path(folder, JOB_DESCRIPTION_FILE);
	g_autofree char *marker = job_path(folder, DISCARDED_MARKER);

	own_remove(description);
	if (!used_spools || !own_is(raw))
		return;

	g_autoptr(GPtrArray) spools = spool_list(raw);
	if (!job_is_discarded(folder)) {
		if (!spools->len && !job_has_raw_folder(folder))
			return;
		if (spools->len > used_spools->len) {
			message("%s has spools that came too late for the archive, so all are "
				"kept; "
				"`tracerun convert` adds them",
				raw);
			return;
		}
		own_write(marker, "", 0);
	}
	for (guint i = 0; i < spools->len; i++)
		if (!own_remove(spools->pdata[i]))
			return;
	own_remove(raw);
}
