#include "tools/otf2/read/input.h"

#include "tools/base/message.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void input_define(struct input *input, enum id_kind kind, uint32_t id, void *definition)
{
	struct id_map *map = &input->ids[kind];

	if (id < map->dense->len)
		map->dense->pdata[id] = definition;
	else if (id == map->dense->len)
		g_ptr_array_add(map->dense, definition);
	else
		g_hash_table_insert(map->sparse, GUINT_TO_POINTER(id), definition);
}

const char *input_string(const struct input *input, OTF2_StringRef id)
{
	const char *text = input_find(input, IDS_STRING, id);

	return text ? text : "";
}

void *input_allocate(struct input *input, size_t bytes)
{
	void *block = g_malloc0(bytes);

	g_ptr_array_add(input->owned, block);
	return block;
}

const char *input_printf(struct input *input, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = g_strdup_vprintf(format, args);
	va_end(args);
	g_ptr_array_add(input->owned, text);
	return text;
}

bool input_check_file(const char *path, uint64_t *bytes, GError **error)
{
	static const char end_marks[] = { 2, 1 }; /* End of file, end of buffer. */
	char tail[sizeof(end_marks)];
	struct stat status;
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0)
		return fail(error, "cannot read %s: %s; a trace needs all the files of its folder",
			    path, g_strerror(errno));

	bool whole = fstat(fd, &status) == 0 &&
		     pread(fd, tail, sizeof(tail), status.st_size - sizeof(tail)) == sizeof(tail) &&
		     memcmp(tail, end_marks, sizeof(tail)) == 0;
	close(fd);
	if (!whole)
		return input_damaged(path, error);
	*bytes = status.st_size;
	return true;
}

bool input_damaged(const char *path, GError **error)
{
	return fail(error, "%s is truncated or damaged; copy the trace again, or record a new one",
		    path);
}
