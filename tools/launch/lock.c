#include "tools/launch/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct lock {
	char *path;
	int fd;
};

/* An earlier holder has removed the file, if not. Opening it makes NFS ask the server. */
static bool still_named(int fd, const char *path)
{
	int again = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	struct stat held, named;
	bool same = again >= 0 && !fstat(fd, &held) && !fstat(again, &named) &&
		    held.st_ino == named.st_ino;

	if (again >= 0)
		close(again);
	return same;
}

struct lock *lock_take(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);

	for (int fd; (fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666)) >= 0;
	     close(fd)) {
		/* Where the file system has no locks, going on is all that can be done. */
		bool locked = !flock(fd, LOCK_EX);

		if (locked ? still_named(fd, path) : errno != EINTR && errno != ESTALE)
			return g_memdup2(&(struct lock){ g_steal_pointer(&path), fd },
					 sizeof(struct lock));
	}
	return NULL;
}

void lock_release(struct lock *lock)
{
	if (!lock)
		return;
	unlink(lock->path);
	close(lock->fd);
	g_free(lock->path);
	g_free(lock);
}
