#include "tools/job/lifetime/placeholder_spool.h"

#include "shim/format/process.h"
#include "tools/base/message.h"
#include "tools/collect/store.h"
#include "tools/job/hosts/host.h"
#include "tools/job/hosts/starter.h"
#include "tools/job/lifetime/job.h"
#include "tools/job/lifetime/procfs.h"
#include "tools/spool/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

struct placeholder {
	struct spool_writer *writer;
	char *folder; /* The one that this host spools in. */
};

static int create_file(const char *folder, uint32_t pid)
{
	int fd = -1;

	errno = EEXIST;
	for (unsigned number = 0; fd < 0 && errno == EEXIST; number++) {
		g_autofree char *name =
			g_strdup_printf("%s-%u-%u" SPOOL_SUFFIX, procfs_host(), pid, number);
		g_autofree char *path = job_path(folder, name);

		fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	}
	return fd;
}

struct placeholder *placeholder_open(const char *folder, uint32_t pid, enum spool_state state,
				     GError **error)
{
	AUTO_LOCK lock = host_lock(folder);
	struct job_file job;

	if (!host_join(folder, &job, error))
		return NULL;
	if (*job.local_folder)
		folder = job.local_folder;

	struct starter_rank rank = starter_rank();
	struct spool_header header = { .flags = SPOOL_PLACEHOLDER,
				       .state = state,
				       .clock_kind = job.settings.clock_kind,
				       .clock_space = procfs_clock_space(job.settings.clock_kind),
				       .rank = rank.rank,
				       .ranks = rank.ranks };
	int fd = create_file(folder, pid), cause = errno;

	procfs_identify(pid, &header.identity);
	if (fd >= 0) {
		struct spool_writer *writer = spool_writer_new(fd, &header, job.settings.max_size);

		/* This takes the room for its children while a full disk can still be reported. */
		spool_writer_put(writer, SPOOL_DEFINITIONS, 0, DEFINE_NOTE, "", 1);
		spool_writer_flush(writer);
		if (!(cause = (int)writer->header.stop_error))
			return g_memdup(&(struct placeholder){ writer, g_strdup(folder) },
					sizeof(struct placeholder));
		spool_writer_free(writer);
	}
	fail(error,
	     "cannot write to %s: %s; free some space, raise `ulimit -f` or choose another folder "
	     "with -o",
	     folder, g_strerror(cause));
	return NULL;
}

uint32_t placeholder_pid(const struct placeholder *placeholder)
{
	return placeholder->writer->header.identity.pid;
}

struct store *placeholder_open_store(const struct placeholder *beside)
{
	struct spool_header header = { .clock_kind = beside->writer->header.clock_kind,
				       .clock_space = beside->writer->header.clock_space };
	int fd = create_file(beside->folder, (uint32_t)getpid());

	procfs_identify((uint32_t)getpid(), &header.identity);
	return fd < 0 ? NULL : store_new(fd, &header, beside->writer->max_size);
}

struct spool_writer *placeholder_open_beside(const struct placeholder *beside,
					     struct spool_header header)
{
	int fd = create_file(beside->folder, header.identity.pid);

	header.clock_kind = beside->writer->header.clock_kind;
	header.clock_space = beside->writer->header.clock_space;
	return fd < 0 ? NULL : spool_writer_new(fd, &header, beside->writer->max_size);
}

uint64_t placeholder_ticks(const struct placeholder *placeholder)
{
	return clock_read(placeholder->writer->header.clock_kind);
}

void placeholder_note_child(struct placeholder *placeholder, unsigned kind, uint32_t pid,
			    int wait_status, uint64_t ticks)
{
	struct spool_writer *writer = placeholder->writer;
	struct child_definition child = { pid, wait_status, ticks,
					  clock_nanoseconds(CLOCK_BOOTTIME) };

	spool_writer_put(writer, SPOOL_DEFINITIONS, 0, kind, &child, sizeof child);
	writer->header.latest_pairs[0] = clock_read_pair(writer->header.clock_kind);
	spool_writer_flush(writer);
}

void placeholder_mark_done(struct placeholder *placeholder)
{
	placeholder->writer->header.end_ticks = placeholder_ticks(placeholder);
	placeholder->writer->header.state = SPOOL_EXITED;
	spool_writer_flush(placeholder->writer);
}

void placeholder_free(struct placeholder *placeholder)
{
	spool_writer_free(placeholder->writer);
	g_free(placeholder->folder);
	g_free(placeholder);
}
