/* The recording options, as the user gave them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

enum option_id {
#define OPTION(id, ...) OPTION_##id,
#include "tools/job/options/options.def"
#undef OPTION
	OPTION_COUNT
};

struct option_row {
	const char *name;
	char letter;
	const char *argument;
	const char *help;
};

extern const struct option_row option_rows[OPTION_COUNT];

struct option_value {
	enum option_id id;
	char *text;   /* "1" for a flag on the command line. */
	char *source; /* Such as "--ring" or "TRACERUN_RING", for messages. */
};

/* An array of struct option_value, in the order given. */
GArray *options_new(void);

/* Adds those that are set by variables and are not yet there. */
void options_add_environment(GArray *options);

void options_add(GArray *options, enum option_id id, const char *text, const char *source);

/* Adds options from the start of `argv`. Returns the index of the first other argument, or -1.
 * `*request` becomes 'h' or 'V' at --help or --version. */
int options_add_arguments(GArray *options, int argc, char **argv, char *request, GError **error);

/* The last value of that option, or NULL. */
const struct option_value *options_find(const GArray *options, enum option_id id);

/* The caller frees it. */
char *option_variable(enum option_id id);

void options_print_help(FILE *out);
