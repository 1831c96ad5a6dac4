/* The calls that make, duplicate and close descriptors. A descriptor from any other source, such as
 * eventfd, is named at its first use. */
#include "wrappers/io/descriptors.h"
#include "wrappers/io/lookups.h"
#include "wrappers/newer/libc.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <unistd.h>

/* ---- Opening */

static int finish_opening(struct span *span, int fd, struct opening opening)
{
	span_returned(span);
	if (fd < 0)
		lookup_put_path(span, opening.folder, opening.path, true);
	descriptor_opened(span, fd, opening);
	span_leave(span);
	return fd;
}

#define OPEN(name, shown, parameters, arguments, ...)                              \
	WRAPPER(int, name, parameters)                                             \
	{                                                                          \
		struct span span;                                                  \
                                                                                   \
		span_enter(&span, METADATA_CALL(shown), CALL_SITE);                \
		int fd = NEXT(name) arguments;                                     \
		return finish_opening(&span, fd, (struct opening){ __VA_ARGS__ }); \
	}

/* The argument after `flags`, which is there only when a file may be created. */
#define MODE_AFTER(flags)                                                             \
	({                                                                            \
		va_list list;                                                         \
		va_start(list, flags);                                                \
		bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE; \
		mode_t mode = creates ? va_arg(list, mode_t) : 0;                     \
		va_end(list);                                                         \
		mode;                                                                 \
	})

#define OPEN_FORMS(open, openat, creat)                                                         \
	OPEN(open, open, (const char *path, int flags, ...), (path, flags, MODE_AFTER(flags)),  \
	     flags, AT_FDCWD, path)                                                             \
	OPEN(openat, openat, (int folder, const char *path, int flags, ...),                    \
	     (folder, path, flags, MODE_AFTER(flags)), flags, folder, path)                     \
	OPEN(__##open##_2, open, (const char *path, int flags), (path, flags), flags, AT_FDCWD, \
	     path)                                                                              \
	OPEN(__##openat##_2, openat, (int folder, const char *path, int flags),                 \
	     (folder, path, flags), flags, folder, path)                                        \
	OPEN(creat, creat, (const char *path, mode_t mode), (path, mode),                       \
	     O_WRONLY | O_CREAT | O_TRUNC, AT_FDCWD, path)

OPEN_FORMS(open, openat, creat)
OPEN_FORMS(open64, openat64, creat64)

#define TEMPORARY(name, parameters, arguments, flags)                                              \
	OPEN(name, name, parameters, arguments, O_RDWR | O_CREAT | O_EXCL | flags, AT_FDCWD, path) \
	OPEN(name##64, name##64, parameters, arguments, O_RDWR | O_CREAT | O_EXCL | flags,         \
	     AT_FDCWD, path)

TEMPORARY(mkstemp, (char *path), (path), 0)
TEMPORARY(mkostemp, (char *path, int flags), (path, flags), flags)
TEMPORARY(mkstemps, (char *path, int suffix), (path, suffix), 0)
TEMPORARY(mkostemps, (char *path, int suffix, int flags), (path, suffix, flags), flags)

#define PIPE(name, parameters, arguments, flags)                                                 \
	WRAPPER(int, name, parameters)                                                           \
	{                                                                                        \
		struct span span;                                                                \
                                                                                                 \
		span_enter(&span, METADATA_CALL(name), CALL_SITE);                               \
		int result = NEXT(name) arguments;                                               \
		span_returned(&span);                                                            \
		if (!result) {                                                                   \
			descriptor_opened(&span, ends[0], (struct opening){ O_RDONLY | flags }); \
			descriptor_opened(&span, ends[1], (struct opening){ O_WRONLY | flags }); \
		}                                                                                \
		span_leave(&span);                                                               \
		return result;                                                                   \
	}

PIPE(pipe, (int *ends), (ends), 0)
PIPE(pipe2, (int *ends, int flags), (ends, flags), flags)

/* ---- Duplicating */

static int finish_duplicate(struct span *span, int original, int fd)
{
	span_returned(span);
	descriptor_duplicated(span, fd, original);
	span_leave(span);
	return fd;
}

#define DUPLICATE(name, parameters, arguments)                                  \
	WRAPPER(int, name, parameters)                                          \
	{                                                                       \
		struct span span;                                               \
                                                                                \
		span_enter(&span, METADATA_CALL(name), CALL_SITE);              \
		return finish_duplicate(&span, original, NEXT(name) arguments); \
	}

DUPLICATE(dup, (int original), (original))
DUPLICATE(dup2, (int original, int fd), (original, fd))
DUPLICATE(dup3, (int original, int fd, int flags), (original, fd, flags))

/* Of fcntl's commands, only those that duplicate or lock are recorded. */
static int control(int (*next)(int, int, ...), const struct call *call, const void *site, int fd,
		   int command, void *argument)
{
	bool duplicates = command == F_DUPFD || command == F_DUPFD_CLOEXEC;
	bool locks = command == F_SETLK || command == F_SETLKW || command == F_OFD_SETLK ||
		     command == F_OFD_SETLKW;
	struct span span;

	if (!duplicates && !locks)
		return next(fd, command, argument);
	span_enter(&span, call, site);

	int result = next(fd, command, argument);
	if (duplicates)
		return finish_duplicate(&span, fd, result);
	span_finish(&span);
	return result;
}

/* Like libc, this reads a third argument whether or not there is one. */
#define FCNTL(name)                                                                                \
	WRAPPER(int, name, (int fd, int command, ...))                                             \
	{                                                                                          \
		va_list list;                                                                      \
                                                                                                   \
		va_start(list, command);                                                           \
		void *argument = va_arg(list, void *);                                             \
		va_end(list);                                                                      \
		return control(NEXT(name), METADATA_CALL(name), CALL_SITE, fd, command, argument); \
	}

FCNTL(fcntl)
FCNTL(fcntl64)

/* ---- Closing */

WRAPPER(int, close, (int fd))
{
	struct span span;

	descriptor_enter(&span, METADATA_CALL(close), CALL_SITE, fd);
	descriptor_closing(&span, fd);

	int result = NEXT(close)(fd);
	span_finish(&span);
	return result;
}

WRAPPER(int, closedir, (DIR * folder))
{
	struct span span;

	span_enter(&span, METADATA_CALL(closedir), CALL_SITE);
	if (folder)
		descriptor_closing(&span, dirfd(folder));

	int result = NEXT(closedir)(folder);
	span_finish(&span);
	return result;
}

WRAPPER(int, close_range, (unsigned first, unsigned last, int flags))
{
	struct span span;

	span_enter(&span, METADATA_CALL(close_range), CALL_SITE);
	if (!(flags & CLOSE_RANGE_CLOEXEC))
		descriptors_closing(&span, first, last);

	int result = NEXT(close_range)(first, last, flags);
	span_finish(&span);
	return result;
}

WRAPPER(void, closefrom, (int first))
{
	struct span span;

	span_enter(&span, METADATA_CALL(closefrom), CALL_SITE);
	descriptors_closing(&span, first < 0 ? 0 : first, UINT_MAX);
	NEXT(closefrom)(first);
	span_finish(&span);
}
