#include "tools/job/lifetime/placeholder_spool.h"

#include "shim/format/process.h"
#include "tools/base/message.h"
#include "tools/job/hosts/host.h"
#include "tools/job/hosts/starter.h"
#include "tools/job/lifetime/job.h"
#include "tools/job/lifetime/procfs.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

struct child_record {
	uint64_t word;
	struct child_definition child;
};

struct placeholder_file {
	struct spool_header header;
	struct chunk_header chunk;
	struct child_record
		children[(SPOOL_UNIT - sizeof(struct chunk_header)) / sizeof(struct child_record)];
};
_Static_assert(sizeof(struct placeholder_file) == 2 * SPOOL_UNIT, "a header and one chunk");

struct placeholder {
	int fd;
	char *folder; /* The one that this host spools in. */
	uint64_t max_size;
	size_t child_count;
	struct placeholder_file file;
};

static bool store(const struct placeholder *placeholder, size_t offset, size_t size)
{
	const char *bytes = (const char *)placeholder + offsetof(struct placeholder, file);

	return pwrite(placeholder->fd, bytes + offset, size, (off_t)offset) == (ssize_t)size;
}

#define STORE(placeholder, field)                                    \
	store(placeholder, offsetof(struct placeholder_file, field), \
	      sizeof(placeholder)->file.field)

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

	struct placeholder *placeholder = g_new0(struct placeholder, 1);
	struct spool_header *header = &placeholder->file.header;
	struct starter_rank rank = starter_rank();

	*header = (struct spool_header){
		.version = SPOOL_VERSION,
		.first_chunk = SPOOL_UNIT,
		.used = sizeof placeholder->file,
		.chunk_count = 1,
		.flags = SPOOL_PLACEHOLDER,
		.state = state,
		.clock_kind = job.settings.clock_kind,
		.first_pair = clock_read_pair(job.settings.clock_kind),
		.clock_space = procfs_clock_space(job.settings.clock_kind),
		.rank = rank.rank,
		.ranks = rank.ranks,
	};
	memcpy(header->magic, SPOOL_MAGIC, sizeof header->magic);
	procfs_identify(pid, &header->identity);
	header->latest_pairs[0] = header->first_pair;
	placeholder->file.chunk =
		(struct chunk_header){ CHUNK_MAGIC, SPOOL_UNIT, CHUNK_DEFINITIONS };

	placeholder->folder = g_strdup(folder);
	placeholder->max_size = job.settings.max_size;
	placeholder->fd = create_file(folder, pid);
	if (placeholder->fd >= 0 && store(placeholder, 0, sizeof placeholder->file))
		return placeholder;
	fail(error,
	     "cannot write to %s: %s; free some space, raise `ulimit -f` or choose another folder "
	     "with -o",
	     folder, g_strerror(placeholder->fd < 0 ? errno : ENOSPC));
	placeholder_free(placeholder);
	return NULL;
}

uint32_t placeholder_pid(const struct placeholder *placeholder)
{
	return placeholder->file.header.identity.pid;
}

struct store *placeholder_open_store(const struct placeholder *beside)
{
	struct spool_header header = { .clock_kind = beside->file.header.clock_kind,
				       .clock_space = beside->file.header.clock_space };
	int fd = create_file(beside->folder, (uint32_t)getpid());

	procfs_identify((uint32_t)getpid(), &header.identity);
	return fd < 0 ? NULL : store_new(fd, &header, beside->max_size);
}

uint64_t placeholder_ticks(const struct placeholder *placeholder)
{
	return clock_read(placeholder->file.header.clock_kind);
}

void placeholder_note_child(struct placeholder *placeholder, unsigned kind, uint32_t pid,
			    int wait_status, uint64_t ticks)
{
	struct spool_header *header = &placeholder->file.header;
	size_t index = placeholder->child_count++;

	placeholder->file.children[index] = (struct child_record){
		word_make(kind, (uint32_t)words_for(sizeof(struct child_definition)), 0),
		{ pid, wait_status, ticks, clock_nanoseconds(CLOCK_BOOTTIME) },
	};
	header->latest_pairs[0] = clock_read_pair(header->clock_kind);
	STORE(placeholder, children);
	STORE(placeholder, header.latest_pairs);
}

void placeholder_mark_done(struct placeholder *placeholder)
{
	placeholder->file.header.end_ticks = placeholder_ticks(placeholder);
	placeholder->file.header.state = SPOOL_EXITED;
	STORE(placeholder, header.end_ticks);
	STORE(placeholder, header.state);
}

void placeholder_free(struct placeholder *placeholder)
{
	if (placeholder->fd >= 0)
		close(placeholder->fd);
	g_free(placeholder->folder);
	g_free(placeholder);
}
