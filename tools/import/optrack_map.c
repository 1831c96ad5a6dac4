#include "tools/import/optrack_map.h"

#include "tools/base/message.h"
#include "tools/base/optrack_format.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Returns what is wrong with the line, or NULL. */
static const char *add_line(GPtrArray *map, char *line)
{
	char *name;

	if (!*g_strstrip(line))
		return NULL;

	int64_t number = g_ascii_strtoll(line, &name, 10);
	if (name == line || !g_ascii_isspace(*name))
		return "is not a number, a space and a function name";
	/* WiredTiger's decoder takes ids as signed, so our own exports list high ones both ways. */
	if (number < INT16_MIN || number > UINT16_MAX)
		return "has an id that does not fit in 16 bits";

	unsigned id = (uint16_t)number;
	const char *earlier = optrack_map_name(map, id);
	g_strchug(name);
	if (earlier)
		return g_str_equal(earlier, name) ? NULL : "gives an id a second name";
	g_ptr_array_set_size(map, (int)MAX(map->len, id + 1));
	map->pdata[id] = g_strdup(name);
	return NULL;
}

GPtrArray *optrack_map_parse(const char *path, const char *text, size_t length, GError **error)
{
	if (memchr(text, 0, length)) {
		fail(error, "the map %s is binary or UTF-16; give a plain text map with -m", path);
		return NULL;
	}

	g_autoptr(GPtrArray) map = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *copy = g_strndup(text, length);
	char *rest = copy + (g_str_has_prefix(copy, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);

	for (unsigned number = 1; rest; number++) {
		char *line = strsep(&rest, "\n");

		while (line) {
			const char *fault = add_line(map, strsep(&line, "\r"));

			if (!fault)
				continue;
			fail(error, "line %u of the map %s %s; mend it, or give another with -m",
			     number, path, fault);
			return NULL;
		}
	}
	return g_steal_pointer(&map);
}

GPtrArray *optrack_map_load(const char *path, GError **error)
{
	g_autoptr(GError) cause = NULL;
	g_autofree char *text = NULL;
	size_t length;

	if (g_file_get_contents(path, &text, &length, &cause))
		return optrack_map_parse(path, text, length, error);
	fail(error, "cannot read its map: %s; give the map's path with -m", cause->message);
	return NULL;
}
