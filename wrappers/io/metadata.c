/* The calls that position, size, inspect, map, lock, rename and remove files. */
#include "wrappers/io/names.h"
#include "wrappers/io/transfer.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define SEEK(name)                                                                            \
	WRAPPER(off_t, name, (int fd, off_t offset, int whence))                              \
	{                                                                                     \
		struct span span;                                                             \
                                                                                              \
		span_enter(&span, METADATA_CALL(name), CALL_SITE);                            \
		off_t result = NEXT(name)(fd, offset, whence);                                \
		span_returned(&span);                                                         \
		if (result >= 0 && span_recorded(&span)) {                                    \
			struct io_seek seek = { descriptor_handle(&span, fd, IO_LAYER_POSIX), \
						whence, offset, result };                     \
			span_put(&span, EVENT_IO_SEEK, &seek, sizeof seek);                   \
		}                                                                             \
		span_leave(&span);                                                            \
		return result;                                                                \
	}

SEEK(lseek)
SEEK(lseek64)

#define DELETE(name, call, layer, folder, is_file, parameters, arguments)               \
	WRAPPER(int, name, parameters)                                                  \
	{                                                                               \
		struct span span;                                                       \
                                                                                        \
		span_enter(&span, call, CALL_SITE);                                     \
		int result = NEXT(name) arguments;                                      \
		span_returned(&span);                                                   \
		if (!result && (is_file) && span_recorded(&span)) {                     \
			struct io_delete deletion = { name_path(folder, path), layer }; \
			span_put(&span, EVENT_IO_DELETE, &deletion, sizeof deletion);   \
		}                                                                       \
		span_leave(&span);                                                      \
		return result;                                                          \
	}

DELETE(unlink, METADATA_CALL(unlink), IO_LAYER_POSIX, AT_FDCWD, true, (const char *path), (path))
DELETE(unlinkat, METADATA_CALL(unlinkat), IO_LAYER_POSIX, folder, !(flags & AT_REMOVEDIR),
       (int folder, const char *path, int flags), (folder, path, flags))
DELETE(remove, CALL(remove, INTERFACE_STDIO, ROLE_FILE_IO_METADATA), IO_LAYER_STDIO, AT_FDCWD, true,
       (const char *path), (path))

/* A mapping is an operation that asks for its length and moves nothing: which pages the program
 * then touches cannot be seen. */
static void *map_file(void *(*next)(void *, size_t, int, int, int, off_t), const struct call *call,
		      const void *site, void *address, size_t size, int protection, int flags,
		      int fd, off_t offset)
{
	bool writes = (protection & PROT_WRITE) && (flags & MAP_SHARED);
	struct span span;

	span_enter(&span, call, site);
	transfer_begin(&span, fd, writes ? IO_WRITE : IO_READ, size, offset);

	void *result = next(address, size, protection, flags, fd, offset);
	transfer_finish(&span, fd, IO_READ, result == MAP_FAILED ? -1 : 0);
	if (result == MAP_FAILED || !span_recorded(&span))
		return result;
	/* MPI maps files to share memory, which is not I/O. */
	if (name_is_io_uring(fd))
		unseen_note_io_uring();
	else if (!span_muted(INTERFACE_WAIT) && !descriptor_is_channel(fd))
		unseen_note_mapping(size);
	return result;
}

#define MAP(name)                                                                              \
	WRAPPER(void *, name,                                                                  \
		(void *address, size_t size, int protection, int flags, int fd, off_t offset)) \
	{                                                                                      \
		if (flags & MAP_ANONYMOUS)                                                     \
			return NEXT(name)(address, size, protection, flags, fd, offset);       \
		return map_file(NEXT(name), METADATA_CALL(name), CALL_SITE, address, size,     \
				protection, flags, fd, offset);                                \
	}

MAP(mmap)
MAP(mmap64)
PLAIN(DATA_CALL(msync), int, msync, (void *address, size_t size, int flags), (address, size, flags))

#define METADATA(name, parameters, arguments) \
	PLAIN(METADATA_CALL(name), int, name, parameters, arguments)
#define METADATA_AND_64(name, parameters, arguments) \
	METADATA(name, parameters, arguments)        \
	METADATA(name##64, parameters, arguments)

METADATA_AND_64(truncate, (const char *path, off_t size), (path, size))
METADATA_AND_64(ftruncate, (int fd, off_t size), (fd, size))
METADATA_AND_64(fallocate, (int fd, int mode, off_t at, off_t size), (fd, mode, at, size))
METADATA_AND_64(posix_fallocate, (int fd, off_t at, off_t size), (fd, at, size))
METADATA_AND_64(posix_fadvise, (int fd, off_t at, off_t size, int advice), (fd, at, size, advice))
METADATA_AND_64(lockf, (int fd, int command, off_t size), (fd, command, size))
METADATA(flock, (int fd, int operation), (fd, operation))
METADATA(access, (const char *path, int mode), (path, mode))
METADATA(faccessat, (int folder, const char *path, int mode, int flags),
	 (folder, path, mode, flags))
METADATA(statx, (int folder, const char *path, int flags, unsigned mask, void *status),
	 (folder, path, flags, mask, status))
METADATA(rename, (const char *old, const char *new), (old, new))
METADATA(renameat, (int from, const char *old, int to, const char *new), (from, old, to, new))
METADATA(renameat2, (int from, const char *old, int to, const char *new, unsigned flags),
	 (from, old, to, new, flags))
METADATA(link, (const char *old, const char *new), (old, new))
METADATA(linkat, (int from, const char *old, int to, const char *new, int flags),
	 (from, old, to, new, flags))
METADATA(symlink, (const char *target, const char *path), (target, path))
METADATA(symlinkat, (const char *target, int folder, const char *path), (target, folder, path))
METADATA(mkdir, (const char *path, mode_t mode), (path, mode))
METADATA(mkdirat, (int folder, const char *path, mode_t mode), (folder, path, mode))
METADATA(rmdir, (const char *path), (path))
PLAIN(METADATA_CALL(opendir), DIR *, opendir, (const char *path), (path))

METADATA_AND_64(stat, (const char *path, void *status), (path, status))
METADATA_AND_64(lstat, (const char *path, void *status), (path, status))
METADATA_AND_64(fstat, (int fd, void *status), (fd, status))
METADATA_AND_64(fstatat, (int folder, const char *path, void *status, int flags),
		(folder, path, status, flags))

/* What stat is in programs that were built against glibc before 2.33. */
#define OLD_STAT(name, shown, parameters, arguments)                  \
	PLAIN(METADATA_CALL(shown), int, name, parameters, arguments) \
	PLAIN(METADATA_CALL(shown##64), int, name##64, parameters, arguments)

OLD_STAT(__xstat, stat, (int version, const char *path, void *status), (version, path, status))
OLD_STAT(__lxstat, lstat, (int version, const char *path, void *status), (version, path, status))
OLD_STAT(__fxstat, fstat, (int version, int fd, void *status), (version, fd, status))
OLD_STAT(__fxstatat, fstatat, (int version, int folder, const char *path, void *status, int flags),
	 (version, folder, path, status, flags))
