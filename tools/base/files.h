/* Looking at files and folders. own_files.h removes and replaces them. */
#pragma once

#include <stdbool.h>

/* Whether `folder` has an entry `name`, even a dangling link. */
bool folder_has(const char *folder, const char *name);

/* The names in `folder`, for g_strfreev(); or NULL, with the cause in errno. */
char **folder_list(const char *folder);

/* Whether both paths lead to the same file or folder. */
bool same_file(const char *one, const char *other);

/* A path in this installation, such as "lib/libshim.so"; for the caller to free. */
char *installed_path(const char *relative);

/* An absolute path without "." and "..", for the caller to free. It follows no links. A relative
 * one starts from `base`, or with NULL from the current folder. */
char *path_canonical(const char *path, const char *base);
