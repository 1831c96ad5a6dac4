#include "tools/job/lifetime/procfs.h"

#include "shim/format/identity.h"

#include <glib.h>
#include <sys/stat.h>
#include <sys/utsname.h>

char *procfs_read(uint32_t pid, const char *name, size_t *size)
{
	g_autofree char *path = g_strdup_printf("/proc/%u/%s", pid, name);
	char *text = NULL;

	g_file_get_contents(path, &text, size, NULL);
	return text;
}

const char *procfs_host(void)
{
	static struct utsname names;

	if (!names.nodename[0] && !uname(&names))
		g_strdelimit(names.nodename, "/", '_');
	return names.nodename;
}

static const char *boot_id(void)
{
	static char *id;

	if (!id)
		g_file_get_contents(BOOT_ID_PATH, &id, NULL, NULL);
	return id ?: "";
}

static uint64_t inode_of(const char *path)
{
	struct stat status;

	return stat(path, &status) ? 0 : status.st_ino;
}

static uint64_t own_pid_space(void)
{
	static uint64_t space;

	if (!space)
		space = pid_space_of(boot_id(), inode_of(PID_NAMESPACE_PATH));
	return space;
}

uint64_t procfs_clock_space(enum clock_kind kind)
{
	return clock_space_of(boot_id(), kind, inode_of(TIME_NAMESPACE_PATH));
}

bool procfs_has_other_time(uint32_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%u/ns/time", pid);
	uint64_t inode = inode_of(path);

	return inode && inode != inode_of(TIME_NAMESPACE_PATH);
}

bool procfs_identify(uint32_t pid, struct process_identity *identity)
{
	g_autofree char *stat = procfs_read(pid, "stat", NULL);

	*identity = (struct process_identity){
		.pid_space = own_pid_space(),
		.start_time = stat_field_number(stat ?: "", STAT_START_TIME),
		.pid = pid,
		.parent_pid = (uint32_t)stat_field_number(stat ?: "", STAT_PARENT),
	};
	g_strlcpy(identity->host, procfs_host(), sizeof identity->host);
	/* A process whose main thread has left shows as a zombie while the others run. */
	return stat && (*stat_field_text(stat, STAT_STATE) != 'Z' ||
			stat_field_number(stat, STAT_THREADS) > 1);
}

bool procfs_can_see(const struct process_identity *identity)
{
	return identity->pid_space == own_pid_space() && g_str_equal(identity->host, procfs_host());
}

bool procfs_exists(const struct process_identity *identity)
{
	struct process_identity now;

	return procfs_can_see(identity) && procfs_identify(identity->pid, &now) &&
	       (now.start_time == identity->start_time || procfs_has_other_time(identity->pid));
}

bool procfs_image_is_running(const struct spool_header *header)
{
	return header->state == SPOOL_RUNNING && procfs_exists(&header->identity);
}

bool procfs_process_is_gone(const struct spool_header *header)
{
	return procfs_can_see(&header->identity) && !procfs_exists(&header->identity);
}
