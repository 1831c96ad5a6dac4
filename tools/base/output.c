#include "tools/base/output.h"

#include "shim/format/spool.h"
#include "tools/base/message.h"
#include "tools/base/own_files.h"

#include <errno.h>
#include <stdlib.h>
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

/* /dev/stdout may lead to a file that the shell has opened, and that holds more than our output. */
static bool is_stream(const char *path)
{
	struct stat status;

	return (!stat(path, &status) && !S_ISREG(status.st_mode)) ||
	       g_regex_match_simple("^/(dev/(std|fd/)|proc/)", path, G_REGEX_RAW, 0);
}

static FILE *open_draft(struct output *output)
{
	int fd = own_create_draft(output->path, 0666, &output->draft);

	return fd < 0 ? NULL : fdopen(fd, "w");
}

bool output_is_named_like_archive(const char *path)
{
	return g_str_has_suffix(path, ".otf2") || g_str_has_suffix(path, ".def") ||
	       g_str_has_suffix(path, ".evt");
}

bool output_open(struct output *output, const char *path, GError **error)
{
	if (g_str_equal(path, OUTPUT_TO_STDOUT)) {
		*output = (struct output){ stdout, g_strdup("to standard output") };
		return true;
	}

	/* A link stays, and the file that it leads to is written. */
	bool is_link = !is_stream(path) && g_file_test(path, G_FILE_TEST_IS_SYMLINK);
	g_autofree char *target = (is_link ? realpath(path, NULL) : NULL) ?: g_strdup(path);
	if (output_is_named_like_archive(target) || g_str_has_suffix(target, SPOOL_SUFFIX))
		return fail(error, "%s is named like a file of a trace; choose another name",
			    target);

	bool straight = is_stream(path) || g_file_test(target, G_FILE_TEST_IS_SYMLINK);
	*output = (struct output){ .path = g_steal_pointer(&target) };
	output->file = straight ? fopen(path, "ae") : open_draft(output);
	if (output->file)
		return true;
	output->failure = errno;
	return finish(output, true, error);
}

bool output_may_replace(const char *path, bool (*is_like_ours)(const char *start, const void *),
			const void *data)
{
	char start[OUTPUT_START_SIZE] = "";
	struct stat status;

	if (lstat(path, &status))
		return true;

	FILE *file = S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
	bool read = file && fread(start, 1, sizeof start - 1, file);
	if (file)
		(void)fclose(file);
	return read && is_like_ours(start, data);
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
	if (output->draft && complete && !output->failure &&
	    !own_replace_output(output->draft, output->path))
		output->failure = errno;
	if (output->draft && (!complete || output->failure))
		own_remove(output->draft);
	return finish(output, complete, error);
}
