/* The calls that position, size, inspect, map, lock, rename and remove files. */
#include "wrappers/io/lookups.h"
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
		lookup_put_path(&span, folder, path, result);                           \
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

/* `failed` may use `result`. A call on a descriptor has that as its `folder`, and no `path`. */
#define LOOKUP(type, name, shown, failed, folder, path, parameters, arguments) \
	WRAPPER(type, name, parameters)                                        \
	{                                                                      \
		struct span span;                                              \
                                                                               \
		span_enter(&span, METADATA_CALL(shown), CALL_SITE);            \
		type result = NEXT(name) arguments;                            \
		span_returned(&span);                                          \
		lookup_put_path(&span, folder, path, failed);                  \
		span_leave(&span);                                             \
		return result;                                                 \
	}

/* These have the parameters `path`, `folder` and `path`, or `fd`. */
#define ON_PATH(name, shown, ...) LOOKUP(int, name, shown, result, AT_FDCWD, path, __VA_ARGS__)
#define IN_FOLDER(name, shown, ...) LOOKUP(int, name, shown, result, folder, path, __VA_ARGS__)
#define ON_DESCRIPTOR(name, shown, ...) LOOKUP(int, name, shown, result, fd, NULL, __VA_ARGS__)

#define METADATA(form, name, ...) form(name, name, __VA_ARGS__)
#define AND_64(form, name, shown, ...) \
	form(name, shown, __VA_ARGS__) form(name##64, shown##64, __VA_ARGS__)
#define METADATA_AND_64(form, name, ...) AND_64(form, name, name, __VA_ARGS__)

METADATA_AND_64(ON_PATH, truncate, (const char *path, off_t size), (path, size))
METADATA_AND_64(ON_DESCRIPTOR, ftruncate, (int fd, off_t size), (fd, size))
METADATA_AND_64(ON_DESCRIPTOR, fallocate, (int fd, int mode, off_t at, off_t size),
		(fd, mode, at, size))
METADATA_AND_64(ON_DESCRIPTOR, posix_fallocate, (int fd, off_t at, off_t size), (fd, at, size))
METADATA_AND_64(ON_DESCRIPTOR, posix_fadvise, (int fd, off_t at, off_t size, int advice),
		(fd, at, size, advice))
METADATA_AND_64(ON_DESCRIPTOR, lockf, (int fd, int command, off_t size), (fd, command, size))
METADATA(ON_DESCRIPTOR, flock, (int fd, int operation), (fd, operation))
METADATA(ON_PATH, access, (const char *path, int mode), (path, mode))
METADATA(IN_FOLDER, faccessat, (int folder, const char *path, int mode, int flags),
	 (folder, path, mode, flags))
METADATA(IN_FOLDER, statx, (int folder, const char *path, int flags, unsigned mask, void *status),
	 (folder, path, flags, mask, status))
METADATA(ON_PATH, rename, (const char *path, const char *new), (path, new))
METADATA(IN_FOLDER, renameat, (int folder, const char *path, int to, const char *new),
	 (folder, path, to, new))
METADATA(IN_FOLDER, renameat2,
	 (int folder, const char *path, int to, const char *new, unsigned flags),
	 (folder, path, to, new, flags))
METADATA(ON_PATH, link, (const char *old, const char *path), (old, path))
METADATA(IN_FOLDER, linkat, (int from, const char *old, int folder, const char *path, int flags),
	 (from, old, folder, path, flags))
METADATA(ON_PATH, symlink, (const char *target, const char *path), (target, path))
METADATA(IN_FOLDER, symlinkat, (const char *target, int folder, const char *path),
	 (target, folder, path))
METADATA(ON_PATH, mkdir, (const char *path, mode_t mode), (path, mode))
METADATA(IN_FOLDER, mkdirat, (int folder, const char *path, mode_t mode), (folder, path, mode))
METADATA(ON_PATH, rmdir, (const char *path), (path))
LOOKUP(DIR *, opendir, opendir, !result, AT_FDCWD, path, (const char *path), (path))

METADATA_AND_64(ON_PATH, stat, (const char *path, void *status), (path, status))
METADATA_AND_64(ON_PATH, lstat, (const char *path, void *status), (path, status))
METADATA_AND_64(ON_DESCRIPTOR, fstat, (int fd, void *status), (fd, status))
METADATA_AND_64(IN_FOLDER, fstatat, (int folder, const char *path, void *status, int flags),
		(folder, path, status, flags))

/* What stat is in programs that were built against glibc before 2.33. */
AND_64(ON_PATH, __xstat, stat, (int version, const char *path, void *status),
       (version, path, status))
AND_64(ON_PATH, __lxstat, lstat, (int version, const char *path, void *status),
       (version, path, status))
AND_64(ON_DESCRIPTOR, __fxstat, fstat, (int version, int fd, void *status), (version, fd, status))
AND_64(IN_FOLDER, __fxstatat, fstatat,
       (int version, int folder, const char *path, void *status, int flags),
       (version, folder, path, status, flags))
