/* The patterns of --functions: NAME, or OBJECT:NAME. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct function_glob {
	const char *text;
	char *object; /* NULL for any. */
	const char *name;
	bool has_matched;
};

/* `text` must outlive it. */
struct function_glob function_glob_parse(const char *text);
void function_glob_clear(void *glob);

/* By the name of the file, or of the one that it is a link to; its ending may be left out. */
bool function_glob_covers(const struct function_glob *glob, const char *path);

/* `name` is demangled, and may be given without its parameters. */
bool function_glob_matches(const struct function_glob *glob, const char *name,
			   const char *linker_name);

/* Names like the glob's own, as "a, b or c", in the objects at `paths`; or of those objects, if it
 * covers none. The caller frees it. */
char *function_glob_nearest(const struct function_glob *glob, const GPtrArray *paths);
