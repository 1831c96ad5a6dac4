#include "tools/import/optrack_text.h"

#include "tools/base/output.h"

#include <errno.h>
#include <inttypes.h>

static void write_lines(struct optrack_log *log, FILE *text)
{
	struct optrack_event event;

	fprintf(text, "%" PRIu64 "\n", log->header.unix_seconds);
	while (!ferror(text) && optrack_log_next(log, &event))
		fprintf(text, "%u %s %" PRIu64 "\n", event.type, event.name ? event.name : "NULL",
			event.ns);
}

static bool is_decoded_log(const char *start, const void *unused)
{
	return g_regex_match_simple("^[0-9]+\n($|[0-9]+ .* [0-9]+\n)", start, G_REGEX_RAW, 0);
}

void optrack_text_write(struct optrack_log *log, const char *folder)
{
	g_autofree char *name = g_path_get_basename(log->path);
	g_autofree char *stem = folder ? g_build_filename(folder, name, NULL) : g_strdup(log->path);
	g_autofree char *path = g_strdup_printf("%s-%s.txt", stem, optrack_log_kind(log));
	g_autoptr(GError) error = NULL;
	struct output text;

	if (!output_may_replace(path, is_decoded_log, NULL)) {
		optrack_log_fault(
			log, "is left out, since %s is there and is no decoded log; move it", path);
		return;
	}
	if (output_open(&text, path, &error)) {
		write_lines(log, text.file);
		if (ferror(text.file))
			text.failure = errno ?: EIO;
		output_close(&text, true, &error);
	}
	if (error)
		optrack_log_fault(log, "is left out: %s", error->message);
}
