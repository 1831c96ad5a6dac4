#include "tools/base/descriptors.h"

#include "tools/base/message.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

void descriptors_guard_standard(void)
{
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			(void)open("/", O_PATH | O_CLOEXEC);
}

struct rlimit descriptors_lift_limit(void)
{
	struct rlimit limit = { 0 };

	if (!getrlimit(RLIMIT_NOFILE, &limit))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
	return limit;
}

unsigned descriptors_spare(unsigned most)
{
	struct rlimit limit = { RLIM_INFINITY };
	unsigned spare = 0;

	getrlimit(RLIMIT_NOFILE, &limit);
	for (int fd = 0; (rlim_t)fd < limit.rlim_cur && spare < most; fd++)
		spare += fcntl(fd, F_GETFD) < 0;
	return spare;
}

bool descriptors_suffice(unsigned needed, GError **error)
{
	unsigned spare = descriptors_spare(needed);

	return spare == needed ||
	       fail(error,
		    "only %u more files can be opened, and tracerun needs %u; raise `ulimit -n`",
		    spare, needed);
}

unsigned descriptors_for_threads(unsigned wanted)
{
	const unsigned share = 8 * DESCRIPTORS_PER_THREAD;

	return MAX(1, descriptors_spare(wanted * share) / share);
}

/* glibc has closefrom() only from 2.34 on. */
void descriptors_close_from(int first)
{
	DIR *folder = opendir("/proc/self/fd");

	/* With every descriptor in use, the folder needs the place of one. */
	if (!folder && !close(first))
		folder = opendir("/proc/self/fd");
	for (struct dirent *entry; folder && (entry = readdir(folder));) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		if (fd >= first && fd != dirfd(folder))
			close(fd);
	}
	if (folder)
		closedir(folder);
}
