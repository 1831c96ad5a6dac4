/* The command that is to be traced, and this installation's libshim.so. */
#pragma once

#include <glib.h>

enum {
	EXIT_LAUNCHER_FAILED = 125,
	EXIT_NOT_EXECUTABLE = 126,
	EXIT_NOT_FOUND = 127,
};

/* Finds `name` as a shell would. On failure, sets `*status` to one of the above. */
char *program_find(const char *name, int *status, GError **error);

/* Why a preloaded library does not reach the program at `path`, and the remedy; or NULL. */
char *program_obstacle(const char *path);

/* The path to preload, or NULL. */
char *installed_shim(GError **error);
