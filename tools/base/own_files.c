#include "tools/base/own_files.h"

#include "shim/format/spool.h"
#include "tools/base/files.h"
#include "tools/base/optrack_format.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <glib.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRAFT_SUFFIX ".tracerun-"
#define NUMBER "+([0-9])"

enum {
	HEAD_SIZE = 255,
	OPEN_FOLDERS = 2,
	/* Another tracerun may put a lock in a folder that is being emptied. */
	REMOVAL_PASSES = 10,
};

/* ---- Recognising */

struct head {
	char bytes[HEAD_SIZE + 1]; /* Filled up with zeros. */
	size_t size;
};

static bool matches(const char *pattern, const char *text)
{
	return !fnmatch(pattern, text, FNM_EXTMATCH);
}

static bool is_anything(const struct head *head)
{
	return true;
}

static bool is_empty(const struct head *head)
{
	return !head->size;
}

static bool is_spool(const struct head *head)
{
	static const char unwritten[sizeof SPOOL_MAGIC - 1];

	return !memcmp(head->bytes, SPOOL_MAGIC, sizeof unwritten) ||
	       !memcmp(head->bytes, unwritten, sizeof unwritten);
}

/* As starter_key() makes them. */
static bool is_key(const struct head *head)
{
	return !head->size || matches("@(*_RANK|*_RANKID|SLURM_PROCID|hydra) *", head->bytes);
}

/* As filter_save() writes it, and not a list of numbers. */
static bool is_filter(const struct head *head)
{
	return matches("[-+][0-9]*[!-+0-9.,eE \t\n]*", head->bytes);
}

static bool starts_with_version(const struct head *head)
{
	return strlen(head->bytes) < head->size && matches(NUMBER "." NUMBER ".*", head->bytes);
}

/* OTF2 starts each file with the mark of a chunk, and one for the byte order. */
static bool is_otf2(const struct head *head)
{
	return !head->size ||
	       (head->bytes[0] == 3 && (head->bytes[1] == 'B' || head->bytes[1] == '#'));
}

static bool names_us_as_creator(const struct head *head)
{
	static const char creator[] = "\0tracerun ";

	return is_otf2(head) && memmem(head->bytes, head->size, creator, sizeof creator - 1);
}

/* WiredTiger's own have the processor's clock rate and the date. */
static bool is_exported_log(const struct head *head)
{
	static const struct optrack_header exported = OPTRACK_EXPORTED_HEADER;

	return !memcmp(head->bytes, &exported, sizeof exported);
}

static bool is_exported_map(const struct head *head)
{
	return !head->size || g_str_has_prefix(head->bytes, "1 ");
}

static const struct kind {
	const char *folder, *name;             /* Patterns. */
	bool (*test)(const struct head *head); /* NULL for a folder. */
	const char *archive;                   /* From `folder` to the anchor that it needs. */
} kinds[] = {
	{ ARCHIVE_EVENTS, NUMBER ".@(evt|def)", is_otf2, ".." },
	{ "raw", "*-" NUMBER "-" NUMBER SPOOL_SUFFIX "?(.partial)", is_spool },
	{ "raw", "key", is_key },
	{ "raw", "keep", is_empty },
	{ "raw", "filter", is_filter },
	{ "raw", "@(description|*.idle)", starts_with_version },
	{ "raw", "hosts" },
	{ "hosts", "*.job", starts_with_version },
	{ "tracerun-spools-*", "job", starts_with_version },
	{ "tracerun-spools-*", "keeper" },
	{ ARCHIVE_DRAFT_FOLDER, ARCHIVE_ANCHOR, is_otf2 },
	{ "*", ARCHIVE_ANCHOR, names_us_as_creator },
	{ "*", ARCHIVE_DEFINITIONS, is_otf2, "." },
	{ "*", ARCHIVE_EVENTS, NULL, "." },
	{ "*", "@(raw|tracerun-spools-??????|" ARCHIVE_DRAFT_FOLDER "|" EARLIER_TRACE_FOLDER ")" },
	{ "*", OWN_PREFIX "*@(lock|discarded)", is_empty },
	{ "*", OWN_PREFIX "*lock-claim", is_anything },
	{ "*", "*" DRAFT_SUFFIX "??????", is_anything },
	{ "*", OPTRACK_LOG_PREFIX NUMBER "." NUMBER, is_exported_log },
	{ "*", OPTRACK_MAP_PREFIX NUMBER, is_exported_map },
};

static bool is_folder(const char *path)
{
	struct stat status;

	return !lstat(path, &status) && S_ISDIR(status.st_mode);
}

static bool file_passes(const char *path, bool (*test)(const struct head *head))
{
	struct head head = { 0 };
	struct stat status;

	if (lstat(path, &status) || !S_ISREG(status.st_mode))
		return false;
	if (!status.st_size || test == is_anything)
		return test(&head);

	int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return false;
	posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM);

	ssize_t size = read(fd, head.bytes, HEAD_SIZE);
	close(fd);
	head.size = (size_t)size;
	return size > 0 && test(&head);
}

/* While an archive is moved into place, its anchor is still in the draft. */
static bool holds_own_archive(const char *folder)
{
	g_autofree char *name = g_path_get_basename(folder);
	g_autofree char *anchor = g_build_filename(
		folder, folder_has(folder, ARCHIVE_ANCHOR) ? "." : ARCHIVE_DRAFT_FOLDER,
		ARCHIVE_ANCHOR, NULL);

	if (g_str_equal(name, ARCHIVE_DRAFT_FOLDER) || g_str_equal(name, EARLIER_TRACE_FOLDER))
		return is_folder(folder);
	return file_passes(anchor, names_us_as_creator);
}

bool own_is(const char *path)
{
	g_autofree char *name = g_path_get_basename(path), *folder = g_path_get_dirname(path);
	g_autofree char *folder_name = g_path_get_basename(folder);
	g_autofree char *above = g_path_get_dirname(folder);

	for (const struct kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++)
		if (matches(kind->folder, folder_name) && matches(kind->name, name))
			return (g_str_equal(kind->folder, "*") || is_folder(folder)) &&
			       (kind->test ? file_passes(path, kind->test) : is_folder(path)) &&
			       (!kind->archive ||
				holds_own_archive(g_str_equal(kind->archive, ".") ? folder
										  : above));
	return false;
}

static bool exists(const char *path)
{
	struct stat status;

	return !lstat(path, &status);
}

char *own_find_foreign(const char *path)
{
	if (!own_is(path))
		return exists(path) ? g_strdup(path) : NULL;

	g_auto(GStrv) names = is_folder(path) ? folder_list(path) : NULL;
	char *foreign = NULL;
	for (char **name = names; name && *name && !foreign; name++) {
		g_autofree char *entry = g_build_filename(path, *name, NULL);

		foreign = own_find_foreign(entry);
	}
	return foreign;
}

/* ---- Removing and moving */

static bool fail_with(int cause)
{
	errno = cause;
	return false;
}

bool own_remove_empty_folder(const char *path)
{
	return !rmdir(path) || errno == ENOENT;
}

static bool remove_entries(const char *path)
{
	g_auto(GStrv) names = folder_list(path);

	for (char **name = names; name && *name; name++) {
		g_autofree char *entry = g_build_filename(path, *name, NULL);

		if (!own_remove(entry))
			return false;
	}
	return names || errno == ENOENT;
}

bool own_remove(const char *path)
{
	if (!own_is(path))
		return true;
	if (!is_folder(path))
		return !unlink(path) || errno == ENOENT;
	for (int pass = 0; pass < REMOVAL_PASSES; pass++) {
		if (!remove_entries(path))
			return false;
		if (own_remove_empty_folder(path))
			return true;

		int cause = errno;
		g_autofree char *foreign = own_find_foreign(path);
		if (foreign)
			return true;
		errno = cause;
	}
	return false;
}

bool own_rename_to_free_name(const char *from, const char *to)
{
	/* NFS has no RENAME_NOREPLACE. */
	return exists(to) ? fail_with(EEXIST) : !rename(from, to);
}

bool own_move(const char *from, const char *to)
{
	if (!own_is(from))
		return true;
	if (!is_folder(from))
		return exists(to) && !own_is(to) ? fail_with(EEXIST) : !rename(from, to);

	g_auto(GStrv) names = folder_list(from);
	if (!names || (!is_folder(to) && mkdir(to, 0777)))
		return false;
	for (char **name = names; *name; name++) {
		g_autofree char *entry = g_build_filename(from, *name, NULL);
		g_autofree char *target = g_build_filename(to, *name, NULL);

		if (!own_move(entry, target))
			return false;
	}
	own_remove_empty_folder(from);
	return true;
}

bool own_shorten(const char *path, uint64_t size)
{
	return own_is(path) ? !truncate(path, (off_t)size) : fail_with(EPERM);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

bool own_remove_scratch(const char *path)
{
	g_autofree char *name = g_path_get_basename(path);

	if (!g_str_has_prefix(name, OWN_PREFIX))
		return fail_with(EPERM);
	return !nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) || errno == ENOENT;
}

/* ---- Writing */

int own_create_draft(const char *target, int mode, char **draft)
{
	g_autofree char *name = g_path_get_basename(target), *folder = g_path_get_dirname(target);

	*draft = g_strdup_printf("%s/%.200s" DRAFT_SUFFIX "XXXXXX", folder, name);

	int fd = g_mkstemp_full(*draft, O_RDWR | O_CLOEXEC, mode);
	if (fd < 0)
		g_clear_pointer(draft, g_free);
	return fd;
}

bool own_replace_output(const char *draft, const char *target)
{
	return !rename(draft, target);
}

bool own_write(const char *path, const void *data, size_t size)
{
	g_autofree char *draft = NULL;
	int fd = own_create_draft(path, 0666, &draft);

	if (fd < 0)
		return false;
	errno = ENOSPC; /* What a short write means. */

	bool written = write(fd, data, size) == (ssize_t)size;
	if (!close(fd) && written && own_move(draft, path))
		return true;

	int cause = errno;
	own_remove(draft);
	return fail_with(cause);
}
