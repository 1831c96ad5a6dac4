#include "tools/job/lifetime/claim.h"

#include "tools/base/own_files.h"
#include "tools/job/lifetime/procfs.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	SECONDS_PER_TOUCH = 5,
	/* Well above the time for which a network file system may show an old date. */
	SECONDS_UNTIL_ABANDONED = 120,
};

struct claim {
	char *path;
	int fd;
	GAsyncQueue *release; /* Tells the thread to end. */
	GThread *toucher;
};

static void *keep_touching(void *data)
{
	const struct claim *claim = data;

	while (!g_async_queue_timeout_pop(claim->release,
					  (guint64)SECONDS_PER_TOUCH * G_USEC_PER_SEC))
		futimens(claim->fd, NULL);
	return NULL;
}

/* The thread must take none of the signals that the launcher waits for. */
static void start_touching(struct claim *claim)
{
	sigset_t all, earlier;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &earlier);
	claim->toucher = g_thread_try_new("claim", keep_touching, claim, NULL);
	pthread_sigmask(SIG_SETMASK, &earlier, NULL);
}

static bool is_abandoned(const char *path)
{
	int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct process_identity holder;
	struct stat status;

	if (fd < 0)
		return false;

	bool is_here = read(fd, &holder, sizeof holder) == sizeof holder && procfs_can_see(&holder);
	bool is_old = !fstat(fd, &status) && time(NULL) - status.st_mtime > SECONDS_UNTIL_ABANDONED;
	close(fd);
	return is_here ? !procfs_exists(&holder) : is_old;
}

/* Under a claim of its own, or a second process could remove what the first has just claimed. */
static void remove_if_abandoned(const char *path)
{
	g_autofree char *guard_path = g_strconcat(path, "-lock-claim", NULL);
	struct claim *guard = NULL;

	if (is_abandoned(path) && claim_try(guard_path, &guard) && is_abandoned(path))
		own_remove(path);
	claim_release(guard);
}

bool claim_try(const char *path, struct claim **claim)
{
	struct process_identity self = { 0 };

	remove_if_abandoned(path);
	*claim = NULL;

	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (fd < 0)
		return errno != EEXIST;
	*claim = g_new(struct claim, 1);
	**claim = (struct claim){ g_strdup(path), fd, g_async_queue_new() };
	procfs_identify((uint32_t)getpid(), &self);
	if (write(fd, &self, sizeof self) > 0)
		fsync(fd);
	start_touching(*claim);
	return true;
}

void claim_release(struct claim *claim)
{
	if (!claim)
		return;
	if (claim->toucher) {
		g_async_queue_push(claim->release, claim);
		g_thread_join(claim->toucher);
	}
	g_async_queue_unref(claim->release);
	close(claim->fd);
	own_remove(claim->path);
	g_free(claim->path);
	g_free(claim);
}
