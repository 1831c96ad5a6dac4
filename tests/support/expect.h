/* Criterion assertions over shell commands and their text. */
#pragma once

#include "tests/support/shell.h"

#include <criterion/criterion.h>
#include <stdint.h>
#include <string.h>

/* Runs a command that must exit with status 0. */
struct outcome must_run(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Skips the test, saying why, unless `command` is on PATH. */
void need_command(const char *command);

/* Likewise, unless the kernel lets this user open a perf event. */
void need_perf_events(void);

/* Compares the archives in two folders by names, since ids follow the order in which a converter's
 * threads or ranks first meet a definition. */
void assert_same_events(const char *a, const char *b);

#define assert_contains(text, part) \
	cr_assert(strstr(text, part), "\"%s\" is missing from:\n%s", part, text)
#define assert_lacks(text, part) \
	cr_assert(!strstr(text, part), "\"%s\" must not be in:\n%s", part, text)
#define assert_count(got, want)                                                      \
	cr_assert((uint64_t)(got) == (uint64_t)(want), "%s is %llu, not %llu", #got, \
		  (unsigned long long)(got), (unsigned long long)(want))
