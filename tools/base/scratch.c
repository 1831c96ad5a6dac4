#include "tools/base/scratch.h"

#include "tools/base/message.h"
#include "tools/base/own_files.h"

#include <errno.h>
#include <unistd.h>

static void create(struct scratch *scratch)
{
	g_autofree char *path = NULL;
	g_autofree char *stem = g_build_filename(g_get_tmp_dir(), "sort", NULL);

	scratch->fd = own_create_draft(stem, 0600, &path);
	if (scratch->fd < 0)
		scratch->failure = errno;
	else
		own_remove(path);
}

void scratch_append(struct scratch *scratch, const void *bytes, size_t count)
{
	if (scratch->fd < 0 && !scratch->failure)
		create(scratch);
	for (size_t done = 0; done < count && !scratch->failure;) {
		ssize_t written = write(scratch->fd, (const char *)bytes + done, count - done);

		if (written < 0) {
			scratch->failure = errno;
			return;
		}
		done += written;
		scratch->bytes += written;
	}
}

bool scratch_read(struct scratch *scratch, void *bytes, size_t count, off_t offset)
{
	if (!scratch->failure && pread(scratch->fd, bytes, count, offset) != (ssize_t)count)
		scratch->failure = EIO;
	return !scratch->failure;
}

bool scratch_check(const struct scratch *scratch, GError **error)
{
	return !scratch->failure ||
	       fail(error, "cannot use a scratch file in %s: %s; set TMPDIR to a folder with room",
		    g_get_tmp_dir(), g_strerror(scratch->failure));
}

void scratch_close(struct scratch *scratch)
{
	if (scratch->fd >= 0)
		close(scratch->fd);
}
