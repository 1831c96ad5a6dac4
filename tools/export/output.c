#include "tools/export/output.h"

#include "tools/common/message.h"
#include "tools/export/export.h"

#include <errno.h>
#include <sys/stat.h>

static bool finish(struct output *output, bool complete, GError **error)
{
	if (complete && output->failure)
		fail(error, "cannot write %s: %s; choose another place with -o", output->path,
		     g_strerror(output->failure));
	g_free(output->path);
	g_free(output->draft);
	return complete && !output->failure;
}

bool output_open(struct output *output, const char *path, GError **error)
{
	struct stat status;

	if (g_str_equal(path, EXPORT_TO_STDOUT)) {
		*output = (struct output){ stdout, g_strdup("to standard output") };
		return true;
	}

	*output = (struct output){ .path = g_strdup(path) };
	if (lstat(path, &status) || S_ISREG(status.st_mode))
		output->draft = g_strconcat(path, ".partial", NULL);
	output->file = fopen(output->draft ? output->draft : path, "we");
	if (output->file)
		return true;
	output->failure = errno;
	return finish(output, true, error);
}

void output_write(struct output *output, const void *bytes, size_t count)
{
	if (!output->failure && fwrite_unlocked(bytes, 1, count, output->file) != count)
		output->failure = errno;
	output->bytes += count;
}

bool output_close(struct output *output, bool complete, GError **error)
{
	if (fclose(output->file) && !output->failure)
		output->failure = errno;
	if (output->draft && complete && !output->failure && rename(output->draft, output->path))
		output->failure = errno;
	if (output->draft && (!complete || output->failure))
		remove(output->draft);
	return finish(output, complete, error);
}
