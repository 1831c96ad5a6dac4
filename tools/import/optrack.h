/* Importing WiredTiger's operation-tracking logs. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct optrack_import {
	char **inputs;      /* Logs, or folders of them. */
	const char *output; /* A folder. With `text`, NULL means beside each log. */
	const char *map;    /* NULL: the one beside each log. */
	bool text;          /* Write the decoder's text files, not an archive. */
	int jobs;
};

/* Imports every log that it can, and tells the user about each that it cannot. It fails if there
 * was such a log, or if the output could not be written. */
bool optrack_import(const struct optrack_import *request, GError **error);
