#include "tools/patch/globs.h"

#include "tools/base/nearest.h"
#include "tools/filter/filter.h"
#include "tools/symbols/elf_file.h"
#include "tools/symbols/symbols.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* A C++ name has its colons in pairs, or within brackets. */
struct function_glob function_glob_parse(const char *text)
{
	size_t length = strcspn(text, ":");
	bool has_object = text[length] && text[length + 1] != ':' && !strstr(text, "[abi:");

	return (struct function_glob){ text, has_object ? g_strndup(text, length) : NULL,
				       has_object ? text + length + 1 : text };
}

void function_glob_clear(void *glob)
{
	g_free(((struct function_glob *)glob)->object);
}

static bool names_file(const char *pattern, const char *path)
{
	g_autofree char *name = g_path_get_basename(path);
	g_autofree char *with_ending = g_strconcat(pattern, ".*", NULL);

	if (strchr(pattern, '/'))
		return !fnmatch(pattern, path, 0);
	return !fnmatch(pattern, name, 0) || !fnmatch(with_ending, name, 0);
}

bool function_glob_covers(const struct function_glob *glob, const char *path)
{
	g_autofree char *target = glob->object ? realpath(path, NULL) : NULL;

	return !glob->object || names_file(glob->object, path) ||
	       (target && names_file(glob->object, target));
}

bool function_glob_matches(const struct function_glob *glob, const char *name,
			   const char *linker_name)
{
	g_autofree char *bare = filter_bare_name(name);

	return !fnmatch(glob->name, name, 0) || (bare && !fnmatch(glob->name, bare, 0)) ||
	       (strcmp(name, linker_name) != 0 && !fnmatch(glob->name, linker_name, 0));
}

/* A glob that is open at its start is compared with as many parts of a C++ name as it has itself.
 */
static char *comparable_name(const char *name, const char *word, bool is_open)
{
	g_autofree char *bare = filter_bare_name(name) ?: g_strdup(name);
	g_auto(GStrv) parts = g_strsplit(bare, "::", -1);
	g_auto(GStrv) wanted = g_strsplit(word, "::", -1);
	guint count = g_strv_length(parts), kept = MAX(g_strv_length(wanted), 1);

	return g_strjoinv("::", parts + (is_open && count > kept ? count - kept : 0));
}

static void add_names(GHashTable *names, const char *path, const char *word, bool is_open)
{
	const char *trouble;
	struct elf_file *file = elf_file_open(path, NULL, &trouble);
	g_autoptr(GArray) functions = file ? elf_file_functions(file) : NULL;

	for (guint i = 0; functions && i < functions->len; i++) {
		g_autofree char *name =
			symbols_demangle(g_array_index(functions, struct elf_symbol, i).name);

		g_hash_table_add(names, comparable_name(name, word, is_open));
	}
	g_clear_pointer(&file, elf_file_close);
}

static char *without_stars(const char *pattern)
{
	g_auto(GStrv) parts = g_strsplit(pattern, "*", -1);

	return g_strjoinv("", parts);
}

char *function_glob_nearest(const struct function_glob *glob, const GPtrArray *paths)
{
	g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GPtrArray) list = g_ptr_array_new();
	g_autofree char *word = without_stars(glob->name),
			*object = without_stars(glob->object ?: "");
	bool covers_any = false;
	GHashTableIter each;

	for (guint i = 0; i < paths->len; i++) {
		if (function_glob_covers(glob, paths->pdata[i])) {
			add_names(names, paths->pdata[i], word, *glob->name == '*');
			covers_any = true;
		}
	}
	for (guint i = 0; !covers_any && i < paths->len; i++)
		g_hash_table_add(names, g_path_get_basename(paths->pdata[i]));
	g_hash_table_iter_init(&each, names);
	for (void *name; g_hash_table_iter_next(&each, &name, NULL);)
		g_ptr_array_add(list, name);
	return nearest_names(covers_any ? word : object, list);
}
