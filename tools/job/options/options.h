/* The recording options, as the user gave them. */
#pragma once

#include "tools/base/arguments.h"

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
	char *text;   /* "on" for a switch on the command line. */
	char *source; /* Such as "--ring" or "TRACERUN_RING", for messages. */
};

/* An array of struct option_value, in the order given. */
GArray *options_new(void);

/* Adds those that are set by variables and are not yet there. */
void options_add_environment(GArray *options);

void options_add(GArray *options, enum option_id id, const char *text, const char *source);

/* For the parser: an option as a flag, and what adds such a flag to `options`. */
struct flag option_flag(enum option_id id);
void options_take(const struct flag *flag, const char *text, void *options);

/* The last value of that option, or NULL. */
const struct option_value *options_find(const GArray *options, enum option_id id);

/* The caller frees it. */
char *option_variable(enum option_id id);
