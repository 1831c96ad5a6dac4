#include "tools/base/files.h"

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

	g_autoptr(GStrvBuilder) names = g_strv_builder_new();
	for (const char *name; (name = g_dir_read_name(dir));)
		g_strv_builder_add(names, name);
	return g_strv_builder_end(names);
}

bool same_file(const char *one, const char *other)
{
	struct stat a, b;

	return !stat(one, &a) && !stat(other, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

char *installed_path(const char *relative)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *prefix = g_canonicalize_filename("../..", self ?: "/usr/bin/tracerun");

	return g_build_filename(prefix, relative, NULL);
}
