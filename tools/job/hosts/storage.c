#include "tools/job/hosts/storage.h"

#include "tools/base/message.h"
#include "tools/base/own_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
	/* The archive takes about half as much again as the spools, and the program needs room. */
	SHARE_OF_FREE_SPACE = 4,
	BYTES_PER_STEP = 16 << 20,
};

bool storage_is_networked(const char *path)
{
	static const uint32_t types[] = {
		0x6969,     /* NFS */
		0x0bd00bd0, /* Lustre */
		0x47504653, /* GPFS */
		0x19830326, /* BeeGFS */
		0x00c36400, /* CephFS */
		0xaad7aaea, /* PanFS */
		0xff534d42, /* CIFS */
		0xfe534d42, /* SMB2 */
		0x5346414f, /* AFS */
		0x01021997, /* 9P */
		0x65735546, /* FUSE: sshfs, GlusterFS, DAOS and others. */
	};
	struct statfs system;

	if (statfs(path, &system))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
		if ((uint32_t)system.f_type == types[i])
			return true;
	return false;
}

const char *storage_find_local(void)
{
	const char *const candidates[] = { g_get_tmp_dir(), "/tmp", "/var/tmp", "/dev/shm" };

	for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++)
		if (g_path_is_absolute(candidates[i]) && !access(candidates[i], W_OK | X_OK) &&
		    !storage_is_networked(candidates[i]))
			return candidates[i];
	return NULL;
}

uint64_t storage_spool_limit(const char *path)
{
	struct statfs space;

	if (statfs(path, &space) || !space.f_blocks)
		return UINT64_MAX / 4;
	return (uint64_t)space.f_bavail * (uint64_t)space.f_frsize / SHARE_OF_FREE_SPACE;
}

static bool copy_data(int from, int to, off_t size, void (*progress)(const char *),
		      const char *data)
{
	for (off_t at = 0; at < size && (at = lseek(from, at, SEEK_DATA)) < size;) {
		if (at < 0 && errno == ENXIO)
			break;

		off_t end = at < 0 ? -1 : lseek(from, at, SEEK_HOLE);
		if (end < 0 || lseek(to, at, SEEK_SET) < 0 ||
		    sendfile(to, from, &at, (size_t)MIN(MIN(end, size) - at, BYTES_PER_STEP)) <= 0)
			return false;
		progress(data);
	}
	/* The file may end in a hole. */
	return (lseek(to, 0, SEEK_END) == size || pwrite(to, "", 1, size - 1) == 1) && !fsync(to);
}

bool storage_move(const char *path, uint64_t size, const char *target,
		  void (*progress)(const char *), const char *data, GError **error)
{
	g_autofree char *draft = NULL;
	int from = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	int to = from < 0 ? -1 : own_create_draft(target, 0644, &draft);
	struct stat status;
	bool moved =
		to >= 0 && !fstat(from, &status) &&
		copy_data(from, to, (off_t)MIN(size, (uint64_t)status.st_size), progress, data) &&
		own_move(draft, target) && own_remove(path);

	if (!moved) {
		fail(error, "cannot move %s to %s: %s", path, target, g_strerror(errno));
		if (draft)
			own_remove(draft);
	}
	if (from >= 0)
		close(from);
	if (to >= 0)
		close(to);
	return moved;
}
