#include "tools/import/optrack.h"

#include "tools/base/files.h"
#include "tools/base/message.h"
#include "tools/import/optrack_archive.h"
#include "tools/import/optrack_map.h"
#include "tools/import/optrack_text.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

/* The name under which WiredTiger's decoder looks for a map. */
#define PLAIN_MAP_NAME "optrack-map"

struct job {
	const struct optrack_import *request;
	GPtrArray *logs;
	GHashTable *maps; /* By path. */
	struct optrack_archive *archive;
};

/* ---- Finding the logs */

/* `optrack*` also matches the map and the text of an earlier decoding. */
static bool accompanies_logs(const char *path)
{
	g_autofree char *name = g_path_get_basename(path);

	return g_str_has_prefix(name, PLAIN_MAP_NAME) || g_str_has_suffix(name, "-internal.txt") ||
	       g_str_has_suffix(name, "-external.txt");
}

static void add_log(GPtrArray *logs, GHashTable *seen, const char *path)
{
	if (!accompanies_logs(path) && g_hash_table_add(seen, path_canonical(path, NULL)))
		g_ptr_array_add(logs, optrack_log_new(path));
}

static void add_input(GPtrArray *logs, GHashTable *seen, const char *input)
{
	g_autoptr(GDir) folder = g_dir_open(input, 0, NULL);

	if (!folder) {
		add_log(logs, seen, input);
		return;
	}
	for (const char *name; (name = g_dir_read_name(folder));) {
		g_autofree char *path = g_build_filename(input, name, NULL);

		if (g_str_has_prefix(name, OPTRACK_LOG_PREFIX))
			add_log(logs, seen, path);
	}
}

static int compare_paths(const void *left, const void *right)
{
	const struct optrack_log *const *a = left, *const *b = right;

	return strcmp((*a)->path, (*b)->path);
}

static GPtrArray *find_logs(char **inputs)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	GPtrArray *logs = g_ptr_array_new_with_free_func((GDestroyNotify)optrack_log_free);

	for (char **input = inputs; *input; input++)
		add_input(logs, seen, *input);
	g_ptr_array_sort(logs, compare_paths);
	return logs;
}

/* ---- Finding their maps */

static char *map_beside(const struct optrack_log *log)
{
	g_autofree char *folder = g_path_get_dirname(log->path);
	g_autofree char *own =
		g_strdup_printf("%s/" OPTRACK_MAP_PREFIX "%010" PRIu64, folder, log->pid);
	g_autofree char *plain = g_build_filename(folder, PLAIN_MAP_NAME, NULL);
	bool only_plain =
		!g_file_test(own, G_FILE_TEST_EXISTS) && g_file_test(plain, G_FILE_TEST_EXISTS);

	return !log->pid || only_plain ? g_steal_pointer(&plain) : g_steal_pointer(&own);
}

static void attach_map(struct job *job, struct optrack_log *log)
{
	g_autofree char *path = job->request->map ? g_strdup(job->request->map) : map_beside(log);
	g_autoptr(GError) error = NULL;
	GPtrArray *map = g_hash_table_lookup(job->maps, path);

	if (!map && (map = optrack_map_load(path, &error)))
		g_hash_table_insert(job->maps, g_steal_pointer(&path), map);
	if (!map)
		optrack_log_fault(log, "is left out: %s", error->message);
	log->map = map;
}

/* Returns the bytes to be read. */
static uint64_t prepare_logs(struct job *job)
{
	g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	bool one_text_folder = job->request->text && job->request->output;
	uint64_t bytes = 0;

	for (unsigned i = 0; i < job->logs->len; i++) {
		struct optrack_log *log = job->logs->pdata[i];
		struct stat status;

		if (stat(log->path, &status)) {
			optrack_log_start(log, NULL);
			continue;
		}
		if (one_text_folder && !g_hash_table_add(names, g_path_get_basename(log->path)))
			optrack_log_fault(log, "is left out, since its text would replace that of "
					       "another log of that name; import it separately");
		else
			attach_map(job, log);
		bytes += status.st_size;
	}
	return bytes;
}

/* ---- Reading them */

static void import_log(void *slot, void *data)
{
	struct job *job = data;
	struct optrack_log *log = *(struct optrack_log **)slot;

	if (optrack_log_start(log, fopen(log->path, "re"))) {
		if (job->archive)
			optrack_archive_add(job->archive, (void **)slot - job->logs->pdata);
		else
			optrack_text_write(log, job->request->output);
	}
	optrack_log_finish(log);
}

static void import_logs(struct job *job)
{
	struct progress *progress = progress_start("importing", prepare_logs(job));
	int workers = (int)MIN((guint)job->request->jobs, job->logs->len);
	GThreadPool *pool = g_thread_pool_new(import_log, job, workers, TRUE, NULL);
	/* Where no thread can be had, as under a low `ulimit`, this one does the work. */
	bool parallel = pool && g_thread_pool_get_num_threads(pool);

	for (unsigned i = 0; i < job->logs->len; i++) {
		struct optrack_log *log = job->logs->pdata[i];

		log->progress = progress;
		if (!log->faulty && parallel)
			g_thread_pool_push(pool, &job->logs->pdata[i], NULL);
		else if (!log->faulty)
			import_log(&job->logs->pdata[i], job);
	}
	if (pool)
		g_thread_pool_free(pool, FALSE, TRUE);
	progress_finish(progress);
}

/* Returns the number of faulty logs. */
static unsigned tell_remarks(const GPtrArray *logs)
{
	unsigned faulty = 0;

	for (unsigned i = 0; i < logs->len; i++) {
		const struct optrack_log *log = logs->pdata[i];

		for (unsigned k = 0; k < log->remarks->len; k++)
			message("%s %s", log->path, (const char *)log->remarks->pdata[k]);
		faulty += log->faulty;
	}
	return faulty;
}

bool optrack_import(const struct optrack_import *request, GError **error)
{
	g_autoptr(GHashTable) maps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							   (GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GPtrArray) logs = find_logs(request->inputs);
	struct job job = { request, logs, maps };

	if (!logs->len)
		return fail(error, "found no log in %s; logs are named optrack.PID.SESSION",
			    request->inputs[0]);
	if (request->output && g_mkdir_with_parents(request->output, 0777))
		return fail(error, "cannot make the folder %s: %s", request->output,
			    g_strerror(errno));
	if (!request->text && !(job.archive = optrack_archive_open(request->output, logs, error)))
		return false;

	import_logs(&job);
	unsigned faulty = tell_remarks(logs);
	if (job.archive && !optrack_archive_commit(job.archive, error))
		return false;
	return !faulty ||
	       fail(error, "%u of %u logs could not be imported whole", faulty, logs->len);
}
