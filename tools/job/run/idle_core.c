#include "tools/job/run/idle_core.h"

#include <glib.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define LEAST_IDLE_SHARE 0.6

/* In seconds. */
struct reading {
	double time, own_cpu_time;
	double idle[CPU_SETSIZE];
};

struct idle_core {
	cpu_set_t allowed;
	int chosen;
	struct reading last;
};

static char *read_text(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	char *text = NULL;

	g_file_get_contents(path, &text, NULL, NULL);
	return text;
}

/* The file starts with "max" or "-1" if there is none. */
static bool sets_quota(const char *root, const char *group, const char *name)
{
	g_autofree char *folder = g_build_filename(root, group, NULL);

	for (char *slash = folder + strlen(folder); slash && slash >= folder + strlen(root);
	     slash = strrchr(folder, '/')) {
		*slash = '\0';

		g_autofree char *quota = read_text(folder, name);
		if (quota && g_ascii_isdigit(*quota))
			return true;
	}
	return false;
}

static bool has_quota(void)
{
	g_autofree char *text = read_text("/proc/self", "cgroup");
	g_auto(GStrv) lines = g_strsplit(text ?: "", "\n", -1);

	for (char **line = lines; *line; line++) {
		const char *group = strchr(*line, '/');

		if (group && g_str_has_prefix(*line, "0::") &&
		    sets_quota("/sys/fs/cgroup", group, "cpu.max"))
			return true;
		if (group && g_regex_match_simple("^[^/]*[:,]cpu[:,]", *line, G_REGEX_RAW, 0) &&
		    sets_quota("/sys/fs/cgroup/cpu", group, "cpu.cfs_quota_us"))
			return true;
	}
	return false;
}

static double seconds_of(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void take_reading(struct reading *reading)
{
	g_autofree char *text = read_text("/proc", "stat");
	double tick = 1 / (double)sysconf(_SC_CLK_TCK);

	*reading = (struct reading){ seconds_of(CLOCK_MONOTONIC),
				     seconds_of(CLOCK_PROCESS_CPUTIME_ID) };
	for (const char *line = text; line && (line = strstr(line + 1, "\ncpu"));) {
		unsigned long long idle, awaiting_io;
		unsigned cpu;

		if (sscanf(line, " cpu%u %*u %*u %*u %llu %llu", &cpu, &idle, &awaiting_io) == 3 &&
		    cpu < CPU_SETSIZE)
			reading->idle[cpu] = (double)(idle + awaiting_io) * tick;
	}
}

struct idle_core *idle_core_new(void)
{
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof allowed, &allowed) || CPU_COUNT(&allowed) < 2 ||
	    has_quota())
		return NULL;

	struct idle_core *watch = g_new(struct idle_core, 1);
	watch->allowed = allowed;
	watch->chosen = -1;
	take_reading(&watch->last);
	return watch;
}

void idle_core_free(struct idle_core *watch)
{
	g_free(watch);
}

static bool was_idle(const struct idle_core *watch, const struct reading *now, unsigned long cpu)
{
	const struct reading *last = &watch->last;
	double own = (long)cpu == watch->chosen ? now->own_cpu_time - last->own_cpu_time : 0;

	return cpu < CPU_SETSIZE && now->idle[cpu] - last->idle[cpu] + own >=
					    LEAST_IDLE_SHARE * (now->time - last->time);
}

/* Work on one hardware thread of a core slows the others. They are listed as in "0-1,64". */
static bool core_was_idle(const struct idle_core *watch, const struct reading *now, int cpu)
{
	if (!CPU_ISSET(cpu, &watch->allowed) || !was_idle(watch, now, (unsigned long)cpu))
		return false;

	g_autofree char *folder = g_strdup_printf("/sys/devices/system/cpu/cpu%d/topology", cpu);
	g_autofree char *siblings = read_text(folder, "thread_siblings_list");

	for (char *at = siblings; at && g_ascii_isdigit(*at); at += *at == ',') {
		unsigned long first = strtoul(at, &at, 10);
		unsigned long last = *at == '-' ? strtoul(at + 1, &at, 10) : first;

		for (; first <= last; first++)
			if (!was_idle(watch, now, first))
				return false;
	}
	return true;
}

int idle_core_find(struct idle_core *watch)
{
	g_autofree struct reading *now = g_new(struct reading, 1);
	int cpu = watch->chosen;

	take_reading(now);
	if (cpu < 0 || !core_was_idle(watch, now, cpu))
		for (cpu = CPU_SETSIZE - 1; cpu >= 0 && !core_was_idle(watch, now, cpu);)
			cpu--;
	watch->last = *now;
	return watch->chosen = cpu;
}
