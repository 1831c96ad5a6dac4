/* Which functions are left out: rules on their names and files, with Score-P's meaning. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum rule_subject {
	RULE_NAME,
	RULE_LINKER_NAME,
	RULE_FILE,
	RULE_PATCHED, /* A pattern of --functions. It leaves nothing out, and only travels with the
			 rest. */
};

struct filter;

struct filter *filter_new(void);
void filter_free(struct filter *filter);

/* Of the rules that match, the last decides. */
void filter_add(struct filter *filter, enum rule_subject subject, bool excludes,
		const char *pattern);

/* The patterns of RULE_PATCHED, which stay the filter's. */
GPtrArray *filter_patched(const struct filter *filter);

/* A C++ name without its parameters, for the caller to free; or NULL if it has none. */
char *filter_bare_name(const char *name);

/* Whether it leaves nothing out. */
bool filter_is_empty(const struct filter *filter);
bool filter_looks_at_files(const struct filter *filter);

/* `linker_name` and `file` may be NULL. */
bool filter_excludes(const struct filter *filter, const char *name, const char *linker_name,
		     const char *file);

/* The rules as text that only filter_restore() reads, for the processes of a job. */
char *filter_save(const struct filter *filter);
void filter_restore(struct filter *filter, const char *saved);
