#include "tools/job/lifetime/placeholder_spool.h"

#include "shim/format/process.h"
#include "tools/base/message.h"
#include "tools/job/hosts/host.h"
#include "tools/job/lifetime/job.h"
#include "tools/job/lifetime/procfs.h"
#include "tools/job/hosts/starter.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

struct child_record {
	uint64_t word;
	struct child_definition child;
};

struct bystander_file {
	struct spool_header header;
	struct chunk_header chunk;
	struct child_record
		children[(SPOOL_UNIT - sizeof(struct chunk_header)) / sizeof(struct child_record)];
};
_Static_assert(sizeof(struct bystander_file) == 2 * SPOOL_UNIT, "a header and one chunk");

struct bystander {
	int fd;
	char *folder; /* The one that this host spools in. */
	uint64_t max_size;
	size_t child_count;
	struct bystander_file file;
};

static bool store(const struct bystander *bystander, size_t offset, size_t size)
{
	const char *bytes = (const char *)bystander + offsetof(struct bystander, file);

	return pwrite(bystander->fd, bytes + offset, size, (off_t)offset) == (ssize_t)size;
}

#define STORE(bystander, field) \
	store(bystander, offsetof(struct bystander_file, field), sizeof(bystander)->file.field)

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

struct bystander *bystander_open(const char *folder, uint32_t pid, enum spool_state state,
				 GError **error)
{
	AUTO_LOCK lock = host_lock(folder);
	struct job_file job;

	if (!host_join(folder, &job, error))
		return NULL;
	if (*job.local_folder)
		folder = job.local_folder;

	struct bystander *bystander = g_new0(struct bystander, 1);
	struct spool_header *header = &bystander->file.header;
	struct starter_rank rank = starter_rank();

	*header = (struct spool_header){
		.version = SPOOL_VERSION,
		.first_chunk = SPOOL_UNIT,
		.used = sizeof bystander->file,
		.chunk_count = 1,
		.flags = SPOOL_BYSTANDER,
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
	bystander->file.chunk = (struct chunk_header){ CHUNK_MAGIC, SPOOL_UNIT, CHUNK_DEFINITIONS };

	bystander->folder = g_strdup(folder);
	bystander->max_size = job.settings.max_size;
	bystander->fd = create_file(folder, pid);
	if (bystander->fd >= 0 && store(bystander, 0, sizeof bystander->file))
		return bystander;
	fail(error,
	     "cannot write to %s: %s; free some space, raise `ulimit -f` or choose another folder "
	     "with -o",
	     folder, g_strerror(bystander->fd < 0 ? errno : ENOSPC));
	bystander_free(bystander);
	return NULL;
}

uint32_t bystander_pid(const struct bystander *bystander)
{
	return bystander->file.header.identity.pid;
}

struct store *bystander_open_store(const struct bystander *beside)
{
	struct spool_header header = { .clock_kind = beside->file.header.clock_kind,
				       .clock_space = beside->file.header.clock_space };
	int fd = create_file(beside->folder, (uint32_t)getpid());

	procfs_identify((uint32_t)getpid(), &header.identity);
	return fd < 0 ? NULL : store_new(fd, &header, beside->max_size);
}

uint64_t bystander_ticks(const struct bystander *bystander)
{
	return clock_read(bystander->file.header.clock_kind);
}

void bystander_note_child(struct bystander *bystander, unsigned kind, uint32_t pid, int wait_status,
			  uint64_t ticks)
{
	struct spool_header *header = &bystander->file.header;
	size_t index = bystander->child_count++;

	bystander->file.children[index] = (struct child_record){
		word_make(kind, (uint32_t)words_for(sizeof(struct child_definition)), 0),
		{ pid, wait_status, ticks, clock_nanoseconds(CLOCK_BOOTTIME) },
	};
	header->latest_pairs[0] = clock_read_pair(header->clock_kind);
	STORE(bystander, children);
	STORE(bystander, header.latest_pairs);
}

void bystander_mark_done(struct bystander *bystander)
{
	bystander->file.header.end_ticks = bystander_ticks(bystander);
	bystander->file.header.state = SPOOL_EXITED;
	STORE(bystander, header.end_ticks);
	STORE(bystander, header.state);
}

void bystander_free(struct bystander *bystander)
{
	if (bystander->fd >= 0)
		close(bystander->fd);
	g_free(bystander->folder);
	g_free(bystander);
}
