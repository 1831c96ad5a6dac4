#include "tools/job/lifetime/lock.h"

#include "tools/base/own_files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	MOST_FAILURES = 100
};

struct lock {
	char *path;
	int fd;
};

/* An earlier holder has removed the file, if not. Opening it makes NFS ask the server. */
static bool still_named(int fd, const char *path)
{
	int again = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	struct stat held, named;
	bool found = again >= 0 ? !fstat(again, &named) : !lstat(path, &named);

	if (again >= 0)
		close(again);
	return found && !fstat(fd, &held) && held.st_ino == named.st_ino;
}

/* Returns false if it would have had to wait. */
static bool take(const char *folder, const char *name, int operation, struct lock **lock)
{
	g_autofree char *path = g_strconcat(folder, "/" OWN_PREFIX, name, "lock", NULL);
	int failures = 0;

	*lock = NULL;
	for (int fd; (fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666)) >= 0;
	     close(fd)) {
		int cause = flock(fd, operation) ? errno : 0;

		if (cause == EWOULDBLOCK) {
			close(fd);
			return false;
		}
		if ((cause == EINTR || cause == ESTALE) && ++failures < MOST_FAILURES)
			continue;
		/* Where the file system has no locks, going on is all that can be done. */
		if (cause || still_named(fd, path)) {
			*lock = g_memdup2(&(struct lock){ g_steal_pointer(&path), fd },
					  sizeof(struct lock));
			break;
		}
	}
	return true;
}

struct lock *lock_take(const char *folder, const char *name)
{
	struct lock *lock;

	take(folder, name, LOCK_EX, &lock);
	return lock;
}

bool lock_try(const char *folder, const char *name, struct lock **lock)
{
	return take(folder, name, LOCK_EX | LOCK_NB, lock);
}

void lock_release(struct lock *lock)
{
	if (!lock)
		return;
	own_remove(lock->path);
	close(lock->fd);
	g_free(lock->path);
	g_free(lock);
}
