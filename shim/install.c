#include "shim/install.h"

#include "shim/objects.h"
#include "shim/sys.h"
#include "shim/text.h"

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char shim_path[PATH_MAX];
static struct stat first_stderr;

void install_locate(void)
{
	const struct link_map *shim = object_of_shim();
	long fd = shim ? SYS(openat, AT_FDCWD, shim->l_name, O_PATH | O_CLOEXEC) : -1;
	char link[40];
	struct text text = text_in(link, sizeof link);

	/* The kernel makes the path absolute and follows links to the installation. */
	if (fd >= 0) {
		text_add(&text, "/proc/self/fd/");
		text_add_number(&text, (uint64_t)fd);
		SYS(readlinkat, AT_FDCWD, link, shim_path, sizeof shim_path - 1);
		SYS(close, fd);
	}
	if (shim && !shim_path[0]) {
		text = text_in(shim_path, sizeof shim_path);
		text_add(&text, shim->l_name);
	}
	SYS(fstat, STDERR_FILENO, &first_stderr);
}

const char *install_shim_path(void)
{
	return shim_path;
}

bool install_path(char *path, size_t size, const char *relative)
{
	struct text text = text_in(path, size);

	text_add(&text, shim_path);

	const char *slash = strrchr(path, '/');
	text_shorten(&text, slash ? (size_t)(slash + 1 - path) : 0);
	text_add(&text, relative);
	return !text.cut;
}

bool install_stderr_intact(void)
{
	struct stat now = { 0 };

	return SYS(fstat, STDERR_FILENO, &now) == 0 && now.st_dev == first_stderr.st_dev &&
	       now.st_ino == first_stderr.st_ino;
}

void shim_warn(const char *part, ...)
{
	char line[768];
	struct text text = text_in(line, sizeof line);
	va_list parts;

	text_add(&text, "tracerun: ");
	va_start(parts, part);
	for (; part; part = va_arg(parts, const char *))
		text_add(&text, part);
	va_end(parts);

	for (size_t i = 0; i < text.length; i++)
		if ((unsigned char)line[i] < ' ')
			line[i] = '?';
	line[text.length] = '\n';
	if (install_stderr_intact())
		SYS(write, STDERR_FILENO, line, text.length + 1);
}
