/* The map of a WiredTiger process: lines of a function id and its name. */
#pragma once

#include <glib.h>

/* Returns the names by id, with NULL for ids that have none. It fails, naming `path` and the line,
 * rather than guess at a line: a wrong name would blame the wrong function. */
GPtrArray *optrack_map_parse(const char *path, const char *text, size_t length, GError **error);
GPtrArray *optrack_map_load(const char *path, GError **error);

/* NULL if `id` has no name. */
static inline const char *optrack_map_name(const GPtrArray *map, unsigned id)
{
	return id < map->len ? map->pdata[id] : NULL;
}
