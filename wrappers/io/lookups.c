#include "wrappers/io/lookups.h"

#include "wrappers/io/descriptors.h"
#include "wrappers/io/names.h"

/* After any other error, the pointer to the path may be a bad one. */
static bool kernel_read_path(int error)
{
	switch (error) {
	case ENOENT:
	case ENOTDIR:
	case EISDIR:
	case EACCES:
	case EEXIST:
	case ENOTEMPTY:
	case ELOOP:
	case EROFS:
		return true;
	default:
		return false;
	}
}

static void put_file(struct span *span, uint32_t file, bool failed)
{
	if (file)
		span_put_word(span, failed ? EVENT_IO_PATH_FAILED : EVENT_IO_PATH, file);
}

static void put_descriptor(struct span *span, int fd, bool failed)
{
	const struct descriptor *known = fd_array_peek(&descriptors, fd, sizeof(*known));

	if (known && span->stream->kind != STREAM_VFORK)
		put_file(span, known->file, failed);
}

void lookup_put_path(struct span *span, int folder, const char *path, bool failed)
{
	if (!span_recorded(span) || (failed && !kernel_read_path(errno)))
		return;
	/* A call with two paths may have failed on the other. */
	if (failed && path && !memory_is_readable((uintptr_t)path & -sizeof(uint64_t)))
		return;
	if (path && *path)
		put_file(span, name_lookup(folder, path), failed);
	else
		put_descriptor(span, folder, failed);
}
