#include "tools/job/lifetime/lock.h"

#include "tools/base/own_files.h"
#include "tools/job/lifetime/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	MOST_FAILURES = 100,
	LONGEST_NAP_MICROSECONDS = 200000,
};

struct lock {
	char *path;
	int fd;
	struct claim *claim; /* Where there is no flock. */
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

static bool take_claim(const char *lock_path, int operation, struct claim **claim)
{
	g_autofree char *path = g_strconcat(lock_path, "-claim", NULL);

	for (int nap = 1000; !claim_try(path, claim);
	     nap = MIN(2 * nap, LONGEST_NAP_MICROSECONDS)) {
		if (operation & LOCK_NB)
			return false;
		g_usleep(nap);
	}
	return true;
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
		struct claim *claim = NULL;

		if ((cause == EINTR || cause == ESTALE) && ++failures < MOST_FAILURES)
			continue;
		if (cause == EWOULDBLOCK || (cause && !take_claim(path, operation, &claim))) {
			close(fd);
			return false;
		}
		if (cause || still_named(fd, path)) {
			*lock = g_memdup(&(struct lock){ g_steal_pointer(&path), fd, claim },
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
	claim_release(lock->claim);
	g_free(lock->path);
	g_free(lock);
}
