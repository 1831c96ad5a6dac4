#include "tools/collect/support.h"

#include "tools/collect/probes.h"
#include "tools/collect/sensors.h"

static void free_support(void *data)
{
	struct support *support = data;

	g_free(support->name);
	g_free(support->detail);
	g_free(support);
}

/* Takes `detail`. */
static void add(GPtrArray *list, const char *option, const char *name, bool available, char *detail)
{
	struct support support = { g_strconcat(option, " ", name, NULL), available, detail };

	g_ptr_array_add(list, g_memdup(&support, sizeof support));
}

/* The first probe stands for the group: closing each takes the kernel tens of milliseconds. */
static bool try_group(const char *group, struct rings *rings, GError **error)
{
	struct tracefs *tracefs = tracefs_open(error);
	g_autoptr(GPtrArray) probes = probes_new();
	bool opened = tracefs && probes_add(probes, tracefs, group, error);

	if (opened) {
		const struct probe *first = probes->pdata[0];

		opened = probe_open(first, rings, first->row.host_wide ? WHOLE_HOST : 0, error);
	}
	tracefs_close(tracefs);
	return opened;
}

static void add_groups(GPtrArray *list)
{
	g_autoptr(GError) no_perf = NULL;
	struct rings *rings = rings_new(0, &no_perf);

	for (const struct kernel_group *group = kernel_groups; group->name; group++) {
		g_autoptr(GError) error = NULL;

		if (no_perf)
			add(list, "--kernel", group->name, false, g_strdup(no_perf->message));
		else if (try_group(group->name, rings, &error))
			add(list, "--kernel", group->name, true, g_strdup(group->description));
		else if (g_str_equal(group->name, "sched"))
			add(list, "--kernel", group->name, true,
			    g_strconcat(
				    "context switches only. For wake-ups and who took the CPU, ",
				    error->message, NULL));
		else
			add(list, "--kernel", group->name, false, g_strdup(error->message));
	}
	g_clear_pointer(&rings, rings_free);
}

static void add_sensors(GPtrArray *list, const GPtrArray *sensors, enum sensor_kind kind)
{
	static const char *const names[] = { "energy", "power", "temperature", "frequency" };
	static const char *const drivers[] = { "intel_rapl_msr",
					       "intel_rapl_msr or acpi_power_meter",
					       "coretemp or k10temp", "cpufreq" };
	const struct sensor *denied = NULL;
	unsigned count = 0;

	for (guint i = 0; i < sensors->len; i++) {
		const struct sensor *sensor = sensors->pdata[i];

		if (sensor->kind != kind &&
		    !(kind == SENSOR_POWER && sensor->kind == SENSOR_ENERGY))
			continue;
		count += !sensor->denied;
		denied = denied ?: sensor->denied ? sensor : NULL;
	}
	add(list, "--sensors", names[kind], count,
	    count    ? g_strdup_printf("%u sensor%s", count, count == 1 ? "" : "s")
	    : denied ? sensor_remedy(denied)
		     : g_strdup_printf("this machine shows none; have root load the %s driver, or "
				       "name a file with --sensor-file",
				       drivers[kind]));
}

GPtrArray *collect_support(const char *sysfs)
{
	GPtrArray *list = g_ptr_array_new_with_free_func(free_support);
	g_autoptr(GPtrArray) sensors = sensors_new();

	add_groups(list);
	sensors_find(sensors, sysfs ?: "/sys");
	for (enum sensor_kind kind = 0; kind < SENSOR_FILE; kind++)
		add_sensors(list, sensors, kind);
	return list;
}
