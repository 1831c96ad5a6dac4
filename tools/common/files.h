/* Files and folders. */
#pragma once

#include <stdbool.h>

/* Removes `path` and all in it, following no link. Returns whether it is gone; else see errno. */
bool remove_tree(const char *path);

/* Whether `folder` has an entry `name`, even a dangling link. */
bool folder_has(const char *folder, const char *name);
