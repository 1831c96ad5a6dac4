/* Suggestions for a misspelt name. */
#pragma once

#include <glib.h>

/* Up to three of `names`, those most like `word`, as "a, b or c". Letter case does not matter. The
 * caller frees it. */
char *nearest_names(const char *word, const GPtrArray *names);
