#include "tools/otf2/write/placement.h"

#include "tools/base/files.h"
#include "tools/base/message.h"
#include "tools/base/own_files.h"

#include <errno.h>
#include <fnmatch.h>
#include <sys/stat.h>

/* The anchor shows whose the others are, so it goes last. */
static const char *const parts[] = { ARCHIVE_EVENTS, ARCHIVE_DEFINITIONS, ARCHIVE_ANCHOR };

static bool refuse(const char *folder, const char *name, GError **error)
{
	return fail(error,
		    "%s has a \"%s\" that is no part of a trace by tracerun; move it, or choose "
		    "another folder with -o",
		    folder, name);
}

static bool is_own_or_free(const char *folder, const char *name, GError **error)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);

	return !folder_has(folder, name) || own_is(path) || refuse(folder, name, error);
}

bool placement_is_clear(const char *folder, GError **error)
{
	g_autofree char *events = g_build_filename(folder, ARCHIVE_EVENTS, NULL);
	struct stat status;

	if (!is_own_or_free(folder, ARCHIVE_ANCHOR, error) ||
	    !is_own_or_free(folder, ARCHIVE_DEFINITIONS, error) ||
	    !is_own_or_free(folder, ARCHIVE_DRAFT_FOLDER, error))
		return false;
	if (lstat(events, &status))
		return true;
	if (!S_ISDIR(status.st_mode))
		return refuse(folder, ARCHIVE_EVENTS, error);

	g_auto(GStrv) names = folder_list(events);
	for (char **name = names; name && *name; name++)
		if (!fnmatch("+([0-9]).@(evt|def)", *name, FNM_EXTMATCH) &&
		    !is_own_or_free(events, *name, error))
			return false;
	return true;
}

bool placement_check_choice(const char *folder, bool force, GError **error)
{
	if (!placement_is_clear(folder, error) || !is_own_or_free(folder, ARCHIVE_EVENTS, error))
		return false;
	return force || !folder_has(folder, ARCHIVE_ANCHOR) ||
	       fail(error,
		    "%s already holds a trace; choose another folder with -o, or replace it with "
		    "--force",
		    folder);
}

static bool remove_part(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);

	return own_remove(path);
}

/* Parts that have no anchor yet can be recognised only as long as the draft is there. */
static bool remove_attempt(const char *folder)
{
	g_autofree char *draft = g_build_filename(folder, ARCHIVE_DRAFT_FOLDER, NULL);

	if (folder_has(draft, ARCHIVE_ANCHOR) && !folder_has(folder, ARCHIVE_ANCHOR) &&
	    !(remove_part(folder, ARCHIVE_EVENTS) && remove_part(folder, ARCHIVE_DEFINITIONS)))
		return false;
	return own_remove(draft);
}

bool placement_prepare(const char *folder)
{
	g_autofree char *draft = g_build_filename(folder, ARCHIVE_DRAFT_FOLDER, NULL);

	return remove_attempt(folder) && !g_mkdir_with_parents(folder, 0777) && !mkdir(draft, 0777);
}

void placement_clean_up(const char *folder)
{
	remove_attempt(folder);
}

static bool move_parts(const char *from, const char *to, bool only_ours)
{
	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
		g_autofree char *source = g_build_filename(from, parts[i], NULL);
		g_autofree char *target = g_build_filename(to, parts[i], NULL);

		/* One rename serves for thousands of files, unless traces/ is shared with others.
		 */
		if (only_ours && own_rename_to_free_name(source, target))
			continue;
		if (!own_move(source, target))
			return false;
	}
	return true;
}

bool placement_commit(const char *folder)
{
	g_autofree char *draft = g_build_filename(folder, ARCHIVE_DRAFT_FOLDER, NULL);

	return remove_part(folder, ARCHIVE_ANCHOR) && remove_part(folder, ARCHIVE_EVENTS) &&
	       remove_part(folder, ARCHIVE_DEFINITIONS) && move_parts(draft, folder, true);
}

bool placement_move(const char *from, const char *to)
{
	return move_parts(from, to, false);
}
