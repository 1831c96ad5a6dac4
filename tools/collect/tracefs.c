#include "tools/collect/tracefs.h"

#include "tools/base/message.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#define MOUNT_POINT "/sys/kernel/tracing"

struct tracefs {
	int root;
	struct tep_handle *parser;
};

static int open_root(const char *path)
{
	int root = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (root < 0 || !faccessat(root, "events/header_page", R_OK, AT_EACCESS))
		return root;
	close(root);
	return -1;
}

/* The namespace ends with this thread, and the mount with the descriptor. */
static void *mount_privately(void *root)
{
	if (!unshare(CLONE_FS | CLONE_NEWNS) &&
	    !mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) &&
	    !mount("tracefs", MOUNT_POINT, "tracefs", 0, NULL))
		*(int *)root = open_root(MOUNT_POINT);
	return NULL;
}

struct tracefs *tracefs_open(GError **error)
{
	int root = open_root(MOUNT_POINT);
	pthread_t thread;

	if (root < 0)
		root = open_root("/sys/kernel/debug/tracing");
	if (root < 0 && !pthread_create(&thread, NULL, mount_privately, &root))
		pthread_join(thread, NULL);
	if (root < 0) {
		fail(error,
		     "tracefs cannot be read; run as root, or have root run `mount -t tracefs -o "
		     "gid=%u,mode=750 tracefs " MOUNT_POINT
		     "` and `sysctl kernel.perf_event_paranoid=-1`",
		     (unsigned)getgid());
		return NULL;
	}

	struct tracefs *tracefs = g_new(struct tracefs, 1);
	*tracefs = (struct tracefs){ root, tep_alloc() };
	tep_set_loglevel(TEP_LOG_NONE);
	return tracefs;
}

void tracefs_close(struct tracefs *tracefs)
{
	if (!tracefs)
		return;
	close(tracefs->root);
	tep_free(tracefs->parser);
	g_free(tracefs);
}

static char *read_text(const struct tracefs *tracefs, const char *name)
{
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d/%s", tracefs->root, name);
	char *text = NULL;

	g_file_get_contents(path, &text, NULL, NULL);
	return text;
}

struct tep_event *tracefs_event(struct tracefs *tracefs, const char *name)
{
	g_auto(GStrv) parts = g_strsplit(name, ":", 2);

	if (g_strv_length(parts) != 2)
		return NULL;

	g_autofree char *path = g_strdup_printf("events/%s/%s/format", parts[0], parts[1]);
	g_autofree char *format = read_text(tracefs, path);
	struct tep_event *event = NULL;
	if (format)
		tep_parse_format(tracefs->parser, &event, format, strlen(format), parts[0]);
	return event;
}

void tracefs_list(struct tracefs *tracefs, GPtrArray *names)
{
	g_autofree char *text = read_text(tracefs, "available_events");
	g_auto(GStrv) lines = g_strsplit(text ?: "", "\n", -1);

	for (char **line = lines; *line; line++)
		if (**line)
			g_ptr_array_add(names, g_strdup(*line));
}

int64_t tracefs_number(const struct tep_format_field *field, const void *record, size_t size)
{
	uint64_t value = 0;

	if (!field || field->size < 1 || field->size > 8 ||
	    (size_t)field->offset + field->size > size)
		return 0;
	memcpy(&value, (const char *)record + field->offset, (size_t)field->size);

	unsigned unused = 64 - 8 * (unsigned)field->size;
	return field->flags & TEP_FIELD_IS_SIGNED ? (int64_t)(value << unused) >> unused
						  : (int64_t)value;
}

char *tracefs_text(const struct tep_format_field *field, const void *record, size_t size)
{
	size_t start = (size_t)field->offset, length = (size_t)field->size;

	if (field->flags & TEP_FIELD_IS_DYNAMIC) {
		uint32_t place = (uint32_t)tracefs_number(field, record, size);

		start = (place & UINT16_MAX) +
			(field->flags & TEP_FIELD_IS_RELATIVE ? start + length : 0);
		length = place >> 16;
	}
	return start + length > size ? g_strdup("")
				     : g_strndup((const char *)record + start, length);
}
