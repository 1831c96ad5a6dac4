#include "tools/base/files.h"

#include "tools/base/collections.h"

#include <glib.h>
#include <sys/stat.h>

bool folder_has(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	struct stat status;

	return lstat(path, &status) == 0;
}

char **folder_list(const char *folder)
{
	g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);

	if (!dir)
		return NULL;

	GPtrArray *names = g_ptr_array_new();
	for (const char *name; (name = g_dir_read_name(dir));)
		g_ptr_array_add(names, g_strdup(name));
	return list_to_texts(names);
}

char *path_canonical(const char *path, const char *base)
{
	g_autofree char *current = base || *path == '/' ? NULL : g_get_current_dir();
	g_autofree char *whole = g_strjoin("/", *path == '/' ? "" : base ?: current, path, NULL);
	g_auto(GStrv) parts = g_strsplit(whole, "/", -1);
	GString *plain = g_string_new(NULL);

	for (char **part = parts; *part; part++) {
		if (g_str_equal(*part, ".."))
			g_string_truncate(plain,
					  plain->len ? strrchr(plain->str, '/') - plain->str : 0);
		else if (**part && !g_str_equal(*part, "."))
			g_string_append(g_string_append_c(plain, '/'), *part);
	}
	return g_string_free(plain->len ? plain : g_string_append_c(plain, '/'), FALSE);
}

bool same_file(const char *one, const char *other)
{
	struct stat a, b;

	return !stat(one, &a) && !stat(other, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

char *installed_path(const char *relative)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *prefix = path_canonical("../..", self ?: "/usr/bin/tracerun");

	return g_build_filename(prefix, relative, NULL);
}
