#include "tools/spool/reader.h"

#include "tools/base/message.h"
#include "tools/spool/zeros.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)

static int compare_paths(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *spool_list(const char *folder)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);

	for (const char *name; dir && (name = g_dir_read_name(dir));)
		if (g_str_has_suffix(name, SPOOL_SUFFIX))
			g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
	g_ptr_array_sort(paths, compare_paths);
	return paths;
}

/* A process creates the file, sizes it and then fills in the header, the magic last. */
static bool is_unbegun(int fd, const struct spool_header *header, ssize_t size)
{
	static const char unwritten[sizeof header->magic];
	const blkcnt_t most_blocks = (128 << 10) / 512;
	uint32_t chunk_magic = 0;
	struct stat status;

	return (size == 0 || size == sizeof *header) &&
	       !memcmp(header->magic, unwritten, sizeof unwritten) &&
	       header->used <= header->first_chunk && !fstat(fd, &status) &&
	       status.st_blocks <= most_blocks &&
	       pread(fd, &chunk_magic, sizeof chunk_magic, getpagesize()) >= 0 && !chunk_magic;
}

static bool check_header(const char *path, const struct spool_header *header, ssize_t size,
			 GError **error)
{
	if (size != sizeof *header)
		return fail(error, "%s is cut short within its header", path);
	if (memcmp(header->magic, SPOOL_MAGIC, sizeof header->magic) != 0 || !header->version ||
	    header->used < SPOOL_UNIT)
		return fail(error, "%s is no spool, or its header is damaged", path);
	if (header->version > SPOOL_VERSION)
		return fail(error,
			    "%s has format version %u, but this tracerun reads up to %d; use a "
			    "newer one",
			    path, header->version, SPOOL_VERSION);
	return true;
}

struct spool *spool_open(const char *path, GError **error)
{
	g_autofree struct spool_header *header = g_new0(struct spool_header, 1);
	int fd = open(path, OPEN_FLAGS);
	ssize_t size = fd < 0 ? -1 : pread(fd, header, sizeof *header, 0);
	int cause = errno;
	bool unbegun = is_unbegun(fd, header, size);

	if (fd >= 0)
		close(fd);
	if (size < 0) {
		fail(error, "cannot read %s: %s", path, g_strerror(cause));
		return NULL;
	}
	if (unbegun || !check_header(path, header, size, error))
		return NULL;

	struct spool *spool = g_new0(struct spool, 1);
	header->identity.host[sizeof header->identity.host - 1] = '\0';
	header->command_size = MIN(header->command_size, sizeof header->command - 1);
	header->command[header->command_size] = '\0';
	header->latest_pair &= 1;
	spool->path = g_strdup(path);
	spool->header = g_steal_pointer(&header);
	return spool;
}

void spool_free(struct spool *spool)
{
	if (!spool)
		return;
	g_clear_pointer(&spool->chunks, g_array_unref);
	g_free(spool->header);
	g_free(spool->path);
	g_free(spool);
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(strrchr(*(char *const *)a, '/'), strrchr(*(char *const *)b, '/'));
}

void spool_drop_copies(GPtrArray *paths)
{
	g_ptr_array_sort(paths, compare_names);
	for (guint i = paths->len; i-- > 1;) {
		if (compare_names(&paths->pdata[i - 1], &paths->pdata[i]))
			continue;

		struct spool *a = spool_open(paths->pdata[i - 1], NULL);
		struct spool *b = spool_open(paths->pdata[i], NULL);
		if (a && b && a->header->first_pair.ticks == b->header->first_pair.ticks)
			g_ptr_array_remove_index(paths,
						 a->header->used < b->header->used ? i - 1 : i);
		spool_free(a);
		spool_free(b);
	}
}

void spool_mark_damaged(struct spool *spool, const char *damage)
{
	g_atomic_pointer_compare_and_exchange(&spool->damage, NULL, damage);
}

static bool is_sound(const struct chunk_header *header)
{
	return header->magic == CHUNK_MAGIC && header->size && header->size <= CHUNK_MAX_SIZE &&
	       header->size % SPOOL_UNIT == 0;
}

static int compare_chunks(const void *left, const void *right)
{
	const struct chunk_header *a = left, *b = right;

	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	if (a->stream != b->stream)
		return a->stream < b->stream ? -1 : 1;
	return (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

/* Returns false if the process was overwriting the chunk at every try. */
static bool copy_chunk(int fd, struct chunk *chunk)
{
	size_t size = chunk->header.size;
	struct chunk_header *copy = g_malloc(size);

	for (int try = 0; try < 10; try++) {
		if (pread(fd, copy, size, (off_t)chunk->offset) == (ssize_t)size &&
		    pread(fd, &chunk->header, sizeof *copy, (off_t)chunk->offset) == sizeof *copy &&
		    !memcmp(copy, &chunk->header, sizeof *copy) && is_sound(copy) &&
		    copy->size == size && copy->kind == CHUNK_EVENTS) {
			chunk->copy = copy;
			return true;
		}
	}
	g_free(copy);
	return false;
}

static void clear_chunk(void *chunk)
{
	g_free(((struct chunk *)chunk)->copy);
}

/* Where a chunk may next start, after something that is none. */
static uint64_t skip_gap(int fd, uint64_t offset)
{
	off_t data = lseek(fd, (off_t)(offset + SPOOL_UNIT), SEEK_DATA);

	if (data < 0)
		return errno == ENXIO ? UINT64_MAX : offset + SPOOL_UNIT;
	return MAX((uint64_t)data & -(uint64_t)SPOOL_UNIT, offset + SPOOL_UNIT);
}

void spool_index(struct spool *spool, bool running)
{
	int fd = open(spool->path, OPEN_FLAGS);
	struct stat status = { 0 };
	uint64_t end = spool->header->used;

	spool->chunks = g_array_new(FALSE, FALSE, sizeof(struct chunk));
	g_array_set_clear_func(spool->chunks, clear_chunk);
	if (fd < 0 || fstat(fd, &status) || (uint64_t)status.st_size < end) {
		spool_mark_damaged(spool, fd < 0 ? "cannot be read in full" : "is cut short");
		end = (uint64_t)status.st_size;
	}
	posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM);
	for (uint64_t offset = SPOOL_UNIT; offset < end;) {
		struct chunk chunk = { .offset = offset };

		if (pread(fd, &chunk.header, sizeof chunk.header, (off_t)offset) !=
		    sizeof chunk.header)
			break;
		if (!is_sound(&chunk.header)) {
			if (chunk.header.magic)
				spool_mark_damaged(spool, "has a broken chunk");
			offset = skip_gap(fd, offset);
			continue;
		}
		offset += chunk.header.size;
		if (!running || !(spool->header->flags & SPOOL_RING) ||
		    chunk.header.kind != CHUNK_EVENTS || copy_chunk(fd, &chunk))
			g_array_append_val(spool->chunks, chunk);
	}
	if (fd >= 0)
		close(fd);
	g_array_sort(spool->chunks, compare_chunks);
}

struct spool_reader spool_reader_open(struct spool *spool)
{
	return (struct spool_reader){ .spool = spool,
				      .fd = spool ? open(spool->path, OPEN_FLAGS) : -1 };
}

void spool_reader_close(struct spool_reader *reader)
{
	if (reader->fd >= 0)
		close(reader->fd);
	g_free(reader->buffer);
}

static void check_for_zeros(const struct spool_reader *reader, const struct chunk *chunk)
{
	const size_t header_size = sizeof chunk->header;
	size_t filled = (MAX(chunk->header.filled, header_size) - header_size) / 8;
	const uint64_t *lost =
		zeros_find(reader->next, (size_t)(reader->end - reader->next), filled);
	uint64_t again = 0;

	if (!lost)
		return;

	/* A thread may go on for a moment after its process is marked done, and overtake a reader.
	 */
	uint64_t offset = chunk->offset + header_size + 8 * (uint64_t)(lost - reader->next);
	if (pread(reader->fd, &again, sizeof again, (off_t)offset) < 0 || !again)
		spool_mark_damaged(reader->spool, "has zeros in place of records");
}

void spool_reader_load(struct spool_reader *reader, const struct chunk *chunk)
{
	ssize_t size = chunk->header.size - (ssize_t)sizeof chunk->header;

	reader->epoch = (uint64_t)chunk->header.epoch << 32;
	if (chunk->copy) {
		reader->next = (const uint64_t *)((const struct chunk_header *)chunk->copy + 1);
	} else {
		if ((size_t)size > reader->capacity) {
			g_free(reader->buffer);
			reader->buffer = g_malloc(reader->capacity = (size_t)size);
		}
		size = pread(reader->fd, reader->buffer, (size_t)size,
			     (off_t)(chunk->offset + sizeof chunk->header));
		if (size < 0)
			spool_mark_damaged(reader->spool, "cannot be read in full");
		reader->next = reader->buffer;
	}
	reader->end = reader->next + MAX(size, 0) / 8;
	if (reader->spool->checks_zeros && chunk->header.kind != CHUNK_COUNTERS)
		check_for_zeros(reader, chunk);
}

void spool_each_definition(struct spool *spool, void (*visit)(const struct record *, void *),
			   void *data)
{
	struct spool_reader reader = spool_reader_open(spool);

	for (guint i = 0; i < spool->chunks->len; i++) {
		const struct chunk *chunk = &g_array_index(spool->chunks, struct chunk, i);

		if (chunk->header.kind != CHUNK_DEFINITIONS)
			continue;
		spool_reader_load(&reader, chunk);
		for (struct record record; spool_reader_next(&reader, &record);)
			visit(&record, data);
	}
	spool_reader_close(&reader);
}
