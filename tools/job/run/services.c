#include "tools/job/run/services.h"

#include "tools/base/descriptors.h"
#include "tools/base/message.h"
#include "tools/filter/scorep.h"
#include "tools/job/hosts/starter.h"
#include "tools/job/lifetime/earlier_trace.h"
#include "tools/job/lifetime/finish.h"
#include "tools/job/lifetime/placeholder_spool.h"
#include "tools/job/lifetime/procfs.h"
#include "tools/job/options/job_description.h"
#include "tools/job/run/collector.h"
#include "tools/job/run/job_start.h"
#include "tools/patch/planner.h"
#include "tools/symbols/elf_file.h"
#include "tools/symbols/symbols.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The program is already running, and a larger trace is better than none. */
static void drop_wrong_filter(GArray *options)
{
	const struct option_value *file = options_find(options, OPTION_filter);
	struct filter *trial = filter_new();
	g_autoptr(GError) error = NULL;

	if (file && !scorep_filter_read(trial, file->text, &error)) {
		if (!starter_rank().rank)
			message("%s. The program is traced without this filter", error->message);
		g_array_remove_index(options,
				     (guint)(file - (const struct option_value *)options->data));
	}
	filter_free(trial);
}

static char *start_job_for(uint32_t pid, GError **error)
{
	g_autoptr(GArray) options = options_new();
	g_autofree char *command = procfs_read(pid, "cmdline", NULL);
	AUTO_PLAN plan = { 0 };

	options_add_environment(options);
	drop_wrong_filter(options);
	return plan_make(&plan, options, error) ? job_start(&plan, command ?: "program", error)
						: NULL;
}

static char *find_job(uint32_t pid, GError **error)
{
	const char *running = g_getenv(JOB_VARIABLE), *encoded = g_getenv(JOB_DESCRIPTION_VARIABLE);

	if (encoded)
		return job_description_adopt(encoded, running, error);
	return running ? g_strdup(running) : start_job_for(pid, error);
}

static int join(uint32_t pid)
{
	g_autoptr(GError) error = NULL;
	bool is_new = !g_getenv(JOB_VARIABLE) && !g_getenv(JOB_DESCRIPTION_VARIABLE);
	g_autofree char *folder =
		descriptors_suffice(DESCRIPTORS_FOR_JOB, &error) ? find_job(pid, &error) : NULL;
	struct placeholder *placeholder =
		folder ? placeholder_open(folder, pid, SPOOL_REPLACED, &error) : NULL;
	if (!placeholder) {
		g_assert(error);
		if (folder && is_new)
			finish_failed_start(folder);
		message("%s. The program runs untraced", error->message);
		return EXIT_FAILURE;
	}
	job_let_go();
	if (is_new && earlier_trace_is_aside(folder)) {
		AUTO_LOCK lock = job_lock(folder);

		earlier_trace_discard(folder);
	}
	collector_join(folder, placeholder);
	placeholder_free(placeholder);
	finish_leave_keeper(folder);
	return fwrite(folder, strlen(folder) + 1, 1, stdout) == 1 && !fflush(stdout) ? EXIT_SUCCESS
										     : EXIT_FAILURE;
}

static int forward(const char *folder, const char *preload)
{
	g_auto(GStrv) entries = job_description_environment(folder, preload);

	for (char **entry = entries; *entry; entry++)
		(void)fwrite(*entry, strlen(*entry) + 1, 1, stdout);
	return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int list_excluded(const char *folder, const char *path)
{
	struct filter *filter = filter_new();
	struct symbols *symbols = symbols_new();
	struct module *module = symbols_module(symbols, path, NULL);
	g_autoptr(GArray) functions = symbols_functions(symbols, module);

	job_read_filter(folder, filter);
	for (guint i = 0; i < functions->len; i++) {
		uint64_t address = g_array_index(functions, uint64_t, i);
		struct source_place place =
			symbols_describe(symbols, module, address,
					 filter_looks_at_files(filter) ? SOURCE_LINE : SOURCE_NAME);

		if (filter_excludes(filter, place.name, place.linker_name, place.file))
			(void)fwrite(&address, sizeof address, 1, stdout);
	}
	symbols_free(symbols);
	filter_free(filter);
	return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int plan_patches(const char *folder, const char *lines)
{
	struct filter *filter = filter_new();
	g_auto(GStrv) paths = g_strsplit(lines, "\n", -1);

	job_read_filter(folder, filter);
	elf_files_stay_offline();

	g_autoptr(GByteArray) plan = planner_run(filter, paths);
	filter_free(filter);
	return fwrite(plan->data, 1, plan->len, stdout) == plan->len && !fflush(stdout)
		       ? EXIT_SUCCESS
		       : EXIT_FAILURE;
}

int service_serve(int argc, char **argv)
{
	if (argc < 3 || !g_str_has_prefix(argv[1], "--shim-"))
		return -1;

	/* We have the traced program's descriptors, and its signals are all blocked. */
	sigset_t unblocked;
	descriptors_close_from(STDERR_FILENO + 1);
	descriptors_lift_limit();
	sigemptyset(&unblocked);
	sigaddset(&unblocked, SIGTERM);
	sigprocmask(SIG_UNBLOCK, &unblocked, NULL);

	if (g_str_equal(argv[1], SERVICE_JOIN))
		return join((uint32_t)strtoul(argv[2], NULL, 10));
	if (g_str_equal(argv[1], SERVICE_FORWARD) && argc == 4)
		return forward(argv[2], argv[3]);
	if (g_str_equal(argv[1], SERVICE_FILTER) && argc == 4)
		return list_excluded(argv[2], argv[3]);
	if (g_str_equal(argv[1], SERVICE_PATCHES) && argc == 4)
		return plan_patches(argv[2], argv[3]);
	if (!g_str_equal(argv[1], SERVICE_FINISH) || argc != 4)
		return -1;
	finish_if_last(argv[2], !g_str_equal(argv[3], "0"));
	return EXIT_SUCCESS;
}
