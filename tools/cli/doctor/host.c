#include "tools/base/files.h"
#include "tools/base/own_files.h"
#include "tools/base/text.h"
#include "tools/cli/doctor/doctor.h"
#include "tools/collect/support.h"
#include "tools/job/options/counters.h"
#include "tools/job/options/plan.h"
#include "tools/job/run/program.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* Nothing shows a seccomp filter, a noexec mount or a broken library as surely as a run. */
static bool try_tracing(void)
{
	g_autofree char *folder = g_dir_make_tmp(OWN_PREFIX "doctor-XXXXXX", NULL);
	g_autofree char *self = installed_path("bin/tracerun");
	g_autofree char *told = NULL;
	char *argv[] = { self, "--quiet", "-o", folder, "true", NULL };

	if (!folder) {
		doctor_say(false, "tracing", "cannot write to %s for a trial; set TMPDIR",
			   g_get_tmp_dir());
		return false;
	}
	g_spawn_sync(NULL, argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL, &told, NULL, NULL);

	bool works = folder_has(folder, "traces.otf2");
	own_remove_scratch(folder);
	doctor_say(works, "tracing", "%s",
		   works           ? "a trial run left an archive"
		   : told && *told ? g_strchomp(told)
				   : "a trial run failed; install tracerun again");
	return works;
}

static void examine_mpi(const char *name, const char *abi)
{
	bool built = doctor_has_mpi_module(abi);

	doctor_say(built, name,
		   built ? "its module is installed"
			 : "no module; build with make MPICC=/path/to/its/mpicc");
}

static void examine_folder(void)
{
	struct statvfs space;

	if (access(".", W_OK) || statvfs(".", &space)) {
		doctor_say(false, "this folder", "it is not writable; choose another with -o");
		return;
	}

	g_autofree char *size = text_bytes((uint64_t)space.f_bavail * space.f_frsize);
	doctor_say(space.f_bavail > 0, "this folder",
		   "%s free, of which spools take up to a quarter (--max-size)", size);
}

static void examine_limit(int resource, const char *name)
{
	struct rlimit limit;

	if (getrlimit(resource, &limit) || limit.rlim_cur == RLIM_INFINITY)
		return;

	g_autofree char *size = text_bytes(limit.rlim_cur);
	doctor_say(false, "no limits", "`%s` is %s, and recording stops there; raise it", name,
		   size);
}

static void examine_counter(const char *name)
{
	g_autofree char *subject = g_strconcat("--counters ", name, NULL);
	struct job_counter counter;
	g_autofree char *obstacle = counter_find(name, &counter, NULL)
					    ? counter_obstacle(&counter)
					    : g_strdup("libpfm does not know it on this processor");

	doctor_say(!obstacle, subject, "%s", obstacle ?: "it can be counted");
}

static void examine_observations(void)
{
	g_autofree char *bundled = installed_path("lib/tracerun/unwinder.so");
	bool unwinder = g_file_test(bundled, G_FILE_TEST_EXISTS) ||
			dlopen("libunwind.so.8", RTLD_LAZY | RTLD_LOCAL);
	g_autoptr(GPtrArray) sources = collect_support(g_getenv("TRACERUN_SYSFS_ROOT"));

	doctor_say(unwinder, "sampling",
		   unwinder ? "with whole stacks, as for --callstacks and --heap"
			    : "stacks have only one frame; install libunwind");
	examine_counter("page-faults");
	examine_counter("cycles");
	for (guint i = 0; i < sources->len; i++) {
		const struct support *source = sources->pdata[i];

		doctor_say(source->available, source->name, "%s", source->detail);
	}
}

bool doctor_examine_host(void)
{
	bool counter = plan_best_clock() == CLOCK_KIND_COUNTER;

	puts("On this host, for this user:");

	bool works = try_tracing();
	examine_mpi("Open MPI", "openmpi");
	examine_mpi("MPICH family", "mpich");
	examine_mpi("standard MPI ABI", "standard");
	doctor_say(
		counter, "fast clock",
		counter ? "the processor's counter"
			: "the TSC is not steady here, so events use the slower monotonic clock");
	examine_folder();
	examine_limit(RLIMIT_FSIZE, "ulimit -f");
	examine_limit(RLIMIT_AS, "ulimit -v");
	examine_observations();
	return works;
}
