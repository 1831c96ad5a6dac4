#include "tools/import/optrack_text.h"

#include <errno.h>
#include <inttypes.h>

static bool write_lines(struct optrack_log *log, FILE *text)
{
	struct optrack_event event;

	fprintf(text, "%" PRIu64 "\n", log->header.unix_seconds);
	while (!ferror(text) && optrack_log_next(log, &event))
		fprintf(text, "%u %s %" PRIu64 "\n", event.type, event.name ? event.name : "NULL",
			event.ns);

	bool written = !ferror(text);
	return fclose(text) == 0 && written;
}

void optrack_text_write(struct optrack_log *log, const char *folder)
{
	g_autofree char *name = g_path_get_basename(log->path);
	g_autofree char *stem = folder ? g_build_filename(folder, name, NULL) : g_strdup(log->path);
	g_autofree char *path = g_strdup_printf("%s-%s.txt", stem, optrack_log_kind(log));
	FILE *text = fopen(path, "we");

	if (text && write_lines(log, text))
		return;
	optrack_log_fault(log, "cannot be written to %s: %s", path, g_strerror(errno));
	if (text)
		remove(path);
}
