#include "tools/spool/spool.h"

#include "tools/base/message.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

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
	int fd = open(path, SPOOL_OPEN_FLAGS);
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
