#include "tools/job/run/program.h"

#include "tools/base/files.h"
#include "tools/base/message.h"
#include "tools/symbols/elf_traits.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

char *program_find(const char *name, int *status, GError **error)
{
	char *path = g_find_program_in_path(name);
	bool is_here = g_file_test(name, G_FILE_TEST_EXISTS);

	if (path)
		return path;
	*status = is_here && strchr(name, '/') ? EXIT_NOT_EXECUTABLE : EXIT_NOT_FOUND;
	if (*status == EXIT_NOT_EXECUTABLE)
		fail(error, "cannot run %s: %s", name,
		     g_file_test(name, G_FILE_TEST_IS_DIR) ? "it is a folder"
							   : "it is not executable; try chmod +x");
	else if (is_here)
		fail(error, "%s: command not found; for the file in this folder, write ./%s", name,
		     name);
	else
		fail(error, "%s: %s", name,
		     strchr(name, '/') ? "no such file; check the path"
				       : "command not found; check its name and PATH");
	return NULL;
}

static const char *format_obstacle(struct elf_traits traits)
{
	if (traits.is_static)
		return "it is statically linked; link it dynamically";
	if (traits.is_foreign)
		return "it is built for another architecture; build it for this one";
	return traits.uses_musl ? "it uses musl; link it with glibc" : NULL;
}

char *program_obstacle(const char *path)
{
	const char *obstacle = format_obstacle(elf_traits_of(path));
	struct stat status;

	if (!obstacle && !stat(path, &status) &&
	    (((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
	     ((status.st_mode & S_ISGID) && status.st_gid != getgid()) ||
	     (getuid() && getxattr(path, "security.capability", NULL, 0) > 0)))
		obstacle = "it is setuid, setgid or has capabilities, so the loader ignores "
			   "LD_PRELOAD; "
			   "run it as its owner, or run a plain copy";
	return obstacle ? g_strdup_printf("%s cannot be traced: %s", path, obstacle) : NULL;
}

char *installed_shim(GError **error)
{
	g_autofree char *path = installed_path("lib/libshim.so");

	if (access(path, R_OK))
		fail(error, "cannot read %s: %s; keep bin/ and lib/ together", path,
		     g_strerror(errno));
	else if (strpbrk(path, ": "))
		fail(error,
		     "LD_PRELOAD cannot name %s; move tracerun to a path with no space or colon",
		     path);
	else
		return g_steal_pointer(&path);
	return NULL;
}
