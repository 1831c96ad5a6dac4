#include "wrappers/io/names.h"

#include "shim/shim.h"
#include "wrappers/io/intern.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

/* Later pipes and sockets share one name each, so that a server's definitions stay bounded. */
enum {
	NUMBERED_CHANNELS = 1000,
	MOST_FILES_LOOKED_UP = 100000 /* Likewise, later look-ups share a name for each folder. */
};

/* Both are used under the lock. A wrapper may run on a stack with no room for a path. */
static char name[2 * PATH_MAX];
static unsigned channels_named;

/* Returns the length of the name, or 0. */
static size_t read_link(int fd, char *target, size_t size)
{
	char link[40];
	struct text text = text_in(link, sizeof link);

	/* /proc/self has no descriptors once the main thread has exited. */
	text_add(&text, "/proc/thread-self/fd/");
	text_add_number(&text, fd);

	long length = SYS(readlinkat, AT_FDCWD, link, target, size - 1);
	if (length < 0)
		length = 0;
	target[length] = '\0';
	return length;
}

bool name_is_io_uring(int fd)
{
	char target[32];

	return SYS(fcntl, fd, F_GETFD) >= 0 && read_link(fd, target, sizeof target) &&
	       !strcmp(target, "anon_inode:[io_uring]");
}

/* A file keeps one name, also for a process that first meets it after it is unlinked. */
static void drop_deleted_mark(int fd, size_t length)
{
	static const char mark[] = " (deleted)";
	struct stat status = { 0 };

	if (length > strlen(mark) && !strcmp(name + length - strlen(mark), mark) &&
	    !SYS(fstat, fd, &status) && !status.st_nlink)
		name[length - strlen(mark)] = '\0';
}

static void drop_channel_number(void)
{
	bool is_channel = !strncmp(name, "pipe:", strlen("pipe:")) ||
			  !strncmp(name, "socket:", strlen("socket:"));

	if (!is_channel)
		return;
	if (channels_named < NUMBERED_CHANNELS)
		channels_named++;
	else
		*strchrnul(name, ':') = '\0';
}

static void spell_path(int folder, const char *path)
{
	size_t length = 0;

	if (*path != '/') {
		long found = folder == AT_FDCWD ? SYS(getcwd, name, PATH_MAX) - 1
						: (long)read_link(folder, name, PATH_MAX);

		if (found > 0) {
			length = found;
			name[length++] = '/';
		}
	}
	*(char *)mempcpy(name + length, path, strnlen(path, PATH_MAX - 1)) = '\0';
}

uint32_t name_path(int folder, const char *path)
{
	process_lock();
	spell_path(folder, path);

	uint32_t file = intern_file(name);
	process_unlock();
	return file;
}

uint32_t name_lookup(int folder, const char *path)
{
	process_lock();
	spell_path(folder, path);

	char *slash = strrchr(name, '/');
	if (slash && slash[1] && intern_file_count() >= MOST_FILES_LOOKED_UP)
		memcpy(slash + 1, "*", sizeof "*");

	uint32_t file = intern_file(name);
	process_unlock();
	return file;
}

uint32_t name_descriptor(int fd, int folder, const char *path)
{
	process_lock();

	size_t length = read_link(fd, name, PATH_MAX);
	if (length) {
		drop_deleted_mark(fd, length);
		drop_channel_number();
	} else if (path) {
		spell_path(folder, path);
	} else {
		struct text text = text_in(name, sizeof name);

		text_add(&text, "descriptor ");
		text_add_number(&text, fd);
	}

	uint32_t file = intern_file(name);
	process_unlock();
	return file;
}

static void count_channels_anew(void)
{
	channels_named = 0;
}
SHIM_HOOK(HOOK_PROCESS_START, count_channels_anew);
