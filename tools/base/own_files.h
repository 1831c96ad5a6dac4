/* The only place in the tools that removes, shortens or replaces a file; a test holds them to that.
 *
 * A file is tracerun's own if its place, its name and its first bytes all say so. A link never is,
 * and none is followed. Functions that return false leave the cause in errno. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The parts of an archive. The other two are tracerun's only if the anchor is. */
#define ARCHIVE_ANCHOR "traces.otf2"
#define ARCHIVE_DEFINITIONS "traces.def"
#define ARCHIVE_EVENTS "traces"
/* Folders beside them: for an archive that is being written, and for what --force replaces. */
#define ARCHIVE_DRAFT_FOLDER ".traces.partial"
#define EARLIER_TRACE_FOLDER ".tracerun-earlier"
/* Starts the name of each lock, marker and scratch folder. */
#define OWN_PREFIX ".tracerun-"

/* Whether tracerun made that file or folder. A folder may hold others' files too. */
bool own_is(const char *path);

/* The first entry at or below `path` that is not tracerun's, for the caller to free; or NULL. */
char *own_find_foreign(const char *path);

/* Removes what is tracerun's at or below `path`. Others' files stay, and so do the folders that
 * hold them, which is no failure. */
bool own_remove(const char *path);

/* Moves what is tracerun's at or below `from`. It replaces only what is tracerun's too. */
bool own_move(const char *from, const char *to);

/* Renames anything, but replaces nothing. */
bool own_rename_to_free_name(const char *from, const char *to);

bool own_shorten(const char *path, uint64_t size);

/* Removes a folder that the caller has made, if it is empty. */
bool own_remove_empty_folder(const char *path);

/* Removes a scratch folder, whose name starts with OWN_PREFIX, and all in it. */
bool own_remove_scratch(const char *path);

/* Creates a file with a new name beside `target`, and returns its descriptor or -1. The caller ends
 * with own_move(), own_replace_output() or own_remove() on `*draft`, and frees that. */
int own_create_draft(const char *target, int mode, char **draft);

/* Puts a draft in place of a file that the user has named as the output, whoever made it. */
bool own_replace_output(const char *draft, const char *target);

/* The file appears whole or not at all, and replaces only what is tracerun's. */
bool own_write(const char *path, const void *data, size_t size);
