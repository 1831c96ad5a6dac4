#include "shim/spool_file.h"

#include "shim/format/identity.h"
#include "shim/job.h"
#include "shim/process.h"
#include "shim/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define LARGEST_SPOOL (UINT64_C(1) << 40)

static ino_t first_root;

static bool name_spool(char *buffer, uint32_t pid, unsigned number)
{
	struct text path = text_in(buffer, PATH_MAX);

	job_add_host_path(&path);
	text_add(&path, "-");
	text_add_number(&path, pid);
	text_add(&path, "-");
	text_add_number(&path, number);
	text_add(&path, SPOOL_SUFFIX);
	return !path.cut;
}

static ino_t inode_of(const char *path)
{
	struct stat status = { 0 };

	SYS(newfstatat, AT_FDCWD, path, &status, 0);
	return status.st_ino;
}

/* Sizes the file far ahead, since there will be no descriptor to do it with later. Returns its size
 * or a negative errno. */
static long extend(long fd, size_t page)
{
	/* Alignment gaps take no space, but up to half of the length. */
	uint64_t size = settings.max_size < LARGEST_SPOOL ? 2 * (settings.max_size + CHUNK_MAX_SIZE)
							  : LARGEST_SPOOL;
	struct rlimit limit = { RLIM_INFINITY, RLIM_INFINITY };
	long error = -EFBIG;

	/* Going past this limit would kill the process with SIGXFSZ. */
	SYS(prlimit64, 0, RLIMIT_FSIZE, NULL, &limit);
	if (size > limit.rlim_cur)
		size = limit.rlim_cur;
	for (; (size &= -page) >= page; size /= 2)
		if (!(error = SYS(ftruncate, fd, size)))
			return (long)size;
	return error;
}

int spool_file_create(struct spool_file *file, size_t page)
{
	uint32_t pid = (uint32_t)SYS(getpid);
	long fd = -EEXIST;

	for (unsigned number = 0; fd == -EEXIST; number++) {
		if (!name_spool(file->path, pid, file->number = number))
			return -ENAMETOOLONG;
		/* O_EXCL follows no link that somebody planted. */
		fd = SYS(openat, AT_FDCWD, file->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	}
	/* The host's last process may have just moved the other spools, and removed their folder.
	 */
	if (fd == -ENOENT && job_leave_local_storage())
		return spool_file_create(file, page);
	if (fd < 0)
		return (int)fd;

	long result = extend(fd, page);
	if (result > 0) {
		file->size = (uint64_t)result;
		result = SYS(mmap, NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_SHARED, fd);
	}
	SYS(close, fd);
	if (sys_failed(result)) {
		SYS(unlinkat, AT_FDCWD, file->path, 0);
		return (int)result;
	}
	file->mapping = (char *)result;
	first_root = inode_of("/");
	return 0;
}

/* Returns the length of the text, which ends in a null. */
static size_t read_file(const char *path, char *text, size_t size)
{
	long fd = SYS(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
	long length = fd < 0 ? 0 : SYS(read, fd, text, size - 1);

	if (fd >= 0)
		SYS(close, fd);
	if (length < 0)
		length = 0;
	text[length] = '\0';
	return (size_t)length;
}

void spool_file_describe(struct spool_header *header)
{
	struct process_identity *identity = &header->identity;
	struct text host = text_in(identity->host, sizeof identity->host);
	char text[512] = "";

	text_add(&host, job_host());
	identity->pid = (uint32_t)SYS(getpid);
	identity->parent_pid = (uint32_t)SYS(getppid);
	read_file("/proc/self/stat", text, sizeof text);
	identity->start_time = stat_field_number(text, STAT_START_TIME);
	read_file(BOOT_ID_PATH, text, sizeof text);
	identity->pid_space = pid_space_of(text, inode_of(PID_NAMESPACE_PATH));
	header->clock_space =
		clock_space_of(text, header->clock_kind, inode_of(TIME_NAMESPACE_PATH));
	header->command_size =
		(uint32_t)read_file("/proc/self/cmdline", header->command, sizeof header->command);
}

struct spool_header *spool_file_map_header(uint32_t pid)
{
	char path[PATH_MAX];
	unsigned count = 0;

	while (name_spool(path, pid, count) && !SYS(faccessat, AT_FDCWD, path, F_OK))
		count++;
	if (!count)
		return NULL;
	name_spool(path, pid, count - 1);

	long fd = SYS(openat, AT_FDCWD, path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
	long address = -ENOENT;
	if (fd >= 0 && SYS(lseek, fd, 0, SEEK_END) >= SPOOL_UNIT)
		address = SYS(mmap, NULL, SPOOL_UNIT, PROT_READ | PROT_WRITE, MAP_SHARED, fd);
	if (fd >= 0)
		SYS(close, fd);
	return sys_failed(address) ? NULL : (struct spool_header *)address;
}

bool spool_file_removed(const struct spool_file *file)
{
	/* After a chroot the path means nothing. */
	return SYS(faccessat, AT_FDCWD, file->path, F_OK) == -ENOENT && inode_of("/") == first_root;
}
