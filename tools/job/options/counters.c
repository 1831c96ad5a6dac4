#include "tools/job/options/counters.h"

#include "tools/base/message.h"
#include "tools/base/nearest.h"

#include <dlfcn.h>
#include <errno.h>
#include <perfmon/pfmlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LIBRARY "libpfm.so.4"
/* Asks for nothing but each process's CPU time and memory. */
#define USAGE_ONLY "process"

/* libpfm's pfm_perf_encode_arg_t, whose header has a perf_event_attr of its own. */
struct encoding {
	struct perf_event_attr *attributes;
	char **full_name;
	size_t size;
	int index, cpu, flags, padding;
};

/* Linked, its tables would add milliseconds to every start of tracerun. */
static void *library;
#define PFM(name) ((__typeof__(&pfm_##name))dlsym(library, "pfm_" #name))

static bool load_library(GError **error)
{
	if (library)
		return true;
	if (!(library = dlopen(LIBRARY, RTLD_LAZY)))
		return fail(error, "counters need " LIBRARY "; install libpfm4");

	int result = PFM(initialize)();
	return result == PFM_SUCCESS ||
	       fail(error, "libpfm does not work here: %s", PFM(strerror)(result));
}

/* The kernel's generic events have capitals in libpfm, but people know them from perf. */
static void add_names(GHashTable *names, pfm_pmu_t pmu)
{
	pfm_pmu_info_t unit = { .size = sizeof unit };

	if (PFM(get_pmu_info)(pmu, &unit) != PFM_SUCCESS || !unit.is_present)
		return;
	for (int i = unit.first_event; i != -1; i = PFM(get_event_next)(i)) {
		pfm_event_info_t event = { .size = sizeof event };

		if (PFM(get_event_info)(i, PFM_OS_PERF_EVENT, &event) == PFM_SUCCESS)
			g_hash_table_add(names, pmu == PFM_PMU_PERF_EVENT
							? g_ascii_strdown(event.name, -1)
							: g_strdup(event.name));
	}
}

static bool refuse_unknown(const char *name, GError **error)
{
	g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	GHashTableIter each;

	g_hash_table_add(known, g_strdup(USAGE_ONLY));
	for (pfm_pmu_t pmu = PFM_PMU_NONE; pmu < PFM_PMU_MAX; pmu++)
		add_names(known, pmu);
	g_hash_table_iter_init(&each, known);
	for (void *each_name; g_hash_table_iter_next(&each, &each_name, NULL);)
		g_ptr_array_add(names, each_name);

	g_autofree char *nearest = nearest_names(name, names);
	return fail(error, "there is no counter \"%s\" on this machine; did you mean %s?", name,
		    nearest);
}

bool counter_find(const char *name, struct job_counter *counter, GError **error)
{
	struct perf_event_attr attributes = { .size = sizeof attributes };
	struct encoding encoding = { .attributes = &attributes, .size = sizeof encoding };

	if (strlen(name) >= sizeof counter->name)
		return fail(error, "the name of a counter has at most %zu characters",
			    sizeof counter->name - 1);
	if (!load_library(error))
		return false;

	int result =
		PFM(get_os_event_encoding)(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &encoding);
	if (result == PFM_ERR_NOTFOUND)
		return refuse_unknown(name, error);
	if (result != PFM_SUCCESS)
		return fail(error, "the counter \"%s\" cannot be used: %s; see `perf list`", name,
			    PFM(strerror)(result));

	*counter = (struct job_counter){
		.config = { attributes.config, attributes.config1, attributes.config2 },
		.type = attributes.type,
		.exclude_user = attributes.exclude_user,
		.exclude_kernel = attributes.exclude_kernel,
		.in_nanoseconds = attributes.type == PERF_TYPE_SOFTWARE &&
				  (attributes.config == PERF_COUNT_SW_CPU_CLOCK ||
				   attributes.config == PERF_COUNT_SW_TASK_CLOCK),
	};
	g_strlcpy(counter->name, name, sizeof counter->name);
	return true;
}

/* Returns 0 or an errno. */
static int try_to_open(const struct job_counter *counter)
{
	struct perf_event_attr attributes = job_counter_attributes(counter);
	int fd = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? errno : close(fd);
}

/* In user mode alone, these would always read 0. */
static bool needs_kernel_mode(const struct job_counter *counter)
{
	return counter->exclude_user || counter->type == PERF_TYPE_TRACEPOINT ||
	       (counter->type == PERF_TYPE_SOFTWARE &&
		(counter->config[0] == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		 counter->config[0] == PERF_COUNT_SW_CPU_MIGRATIONS));
}

static char *explain_denial(const struct job_counter *counter)
{
	g_autofree char *text = NULL;
	int needed = needs_kernel_mode(counter) ? 1 : 2;

	g_file_get_contents("/proc/sys/kernel/perf_event_paranoid", &text, NULL, NULL);
	if (text && g_ascii_strtoll(text, NULL, 10) > needed)
		return g_strdup_printf("kernel.perf_event_paranoid is %s; as root, run `sysctl "
				       "kernel.perf_event_paranoid=%d`",
				       g_strstrip(text), needed);
	return g_strdup("a security policy forbids perf_event_open; in a container, add "
			"`--cap-add PERFMON`");
}

char *counter_obstacle(struct job_counter *counter)
{
	int cause = try_to_open(counter);

	if ((cause == EACCES || cause == EPERM) && !needs_kernel_mode(counter)) {
		counter->exclude_kernel = true;
		cause = try_to_open(counter);
	}
	if (!cause)
		return NULL;
	if (cause == EACCES || cause == EPERM)
		return explain_denial(counter);
	if (cause == ENOSYS)
		return g_strdup("this kernel, or its container, has no perf events");
	if (cause == ENOENT || cause == EOPNOTSUPP || cause == ENODEV)
		return g_strdup(
			"this processor does not offer it; in a virtual machine, enable the "
			"virtual PMU, or count task-clock and page-faults");
	return g_strdup_printf("the kernel does not count it for single threads (%s); choose an "
			       "event of the cores from `perf list`",
			       g_strerror(cause));
}

static bool add_counter(struct job_settings *settings, const char *name, GError **error)
{
	for (uint32_t i = 0; i < settings->counter_count; i++)
		if (!g_ascii_strcasecmp(settings->counters[i].name, name))
			return true;
	if (settings->counter_count == JOB_MAX_COUNTERS)
		return fail(error, "at most %d counters can be recorded in one run",
			    JOB_MAX_COUNTERS);
	return counter_find(name, &settings->counters[settings->counter_count++], error);
}

static void drop_denied(struct job_settings *settings)
{
	uint32_t kept = 0;

	for (uint32_t i = 0; i < settings->counter_count; i++) {
		struct job_counter counter = settings->counters[i];
		g_autofree char *obstacle = counter_obstacle(&counter);

		if (obstacle)
			message("cannot count %s: %s. The run goes on without it", counter.name,
				obstacle);
		else
			settings->counters[kept++] = counter;
	}
	settings->counter_count = kept;
}

bool counters_read_options(const GArray *options, struct job_settings *settings, GError **error)
{
	for (guint i = 0; i < options->len; i++) {
		const struct option_value *value = &g_array_index(options, struct option_value, i);
		g_auto(GStrv) names = g_strsplit_set(value->text, ", \t\r\n", -1);

		for (char **name = names; value->id == OPTION_counters && *name; name++) {
			settings->usage = true;
			if (**name && g_ascii_strcasecmp(*name, USAGE_ONLY) &&
			    !add_counter(settings, *name, error)) {
				g_prefix_error(error, "%s: ", value->source);
				return false;
			}
		}
	}
	drop_denied(settings);
	return true;
}
