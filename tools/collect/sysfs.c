/* Finds the sensors that sysfs offers. */
#include "tools/collect/sensors.h"

#include <errno.h>

static int compare_paths(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

/* The entries of `folder` that match, as sorted paths. */
static GPtrArray *list(const char *folder, const char *pattern)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);

	for (const char *name; dir && (name = g_dir_read_name(dir));)
		if (g_pattern_match_simple(pattern, name))
			g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
	g_ptr_array_sort(paths, compare_paths);
	return paths;
}

/* The text of the file `stem` + `ending`, or else `fallback`. */
static char *read_name(const char *stem, const char *ending, const char *fallback)
{
	g_autofree char *path = g_strconcat(stem, ending, NULL);
	char *text;

	return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : g_strdup(fallback);
}

static bool has_sensor(const GPtrArray *sensors, enum sensor_kind kind, const char *name)
{
	for (guint i = 0; i < sensors->len; i++) {
		const struct sensor *sensor = sensors->pdata[i];

		if (sensor->kind == kind && g_str_equal(sensor->name, name))
			return true;
	}
	return false;
}

/* NULL if the file gives no number, as a sensor that is not connected does. */
static struct sensor *add(GPtrArray *sensors, enum sensor_kind kind, const char *name,
			  const char *path, double scale)
{
	double reading;
	bool readable = sensor_read_file(path, &reading);
	char *unique;

	if (!readable && errno != EACCES && errno != EPERM)
		return NULL;
	unique = g_strdup(name);
	for (unsigned number = 2; has_sensor(sensors, kind, unique); number++) {
		g_free(unique);
		unique = g_strdup_printf("%s #%u", name, number);
	}

	struct sensor *sensor = sensors_add(sensors, kind, unique, g_strdup(path), scale);
	sensor->denied = !readable;
	return sensor;
}

/* A zone is "intel-rapl:0", and "intel-rapl:0:1" is a part of it. */
static void add_zone(GPtrArray *sensors, const char *zone)
{
	const char *id = strrchr(zone, '/') + 1;
	g_autofree char *parent = g_strndup(zone, (size_t)(strrchr(zone, ':') - zone));
	g_autofree char *parent_name = read_name(parent, "/name", NULL);
	g_autofree char *own_name = read_name(zone, "/name", id);
	g_autofree char *name =
		g_strjoin(" ", parent_name ?: own_name, parent_name ? own_name : NULL, NULL);
	g_autofree char *energy = g_build_filename(zone, "energy_uj", NULL);
	g_autofree char *range = g_build_filename(zone, "max_energy_range_uj", NULL);
	/* The MMIO zones show the same packages again. */
	struct sensor *sensor =
		strstr(id, "-mmio") ? NULL : add(sensors, SENSOR_ENERGY, name, energy, 1e-6);

	if (!sensor)
		return;
	sensor_read_file(range, &sensor->range);
	sensor->in_total =
		g_str_equal(own_name, "dram") || (!parent_name && !g_str_equal(own_name, "psys"));
}

static void add_chip(GPtrArray *sensors, const char *chip)
{
	static const struct {
		const char *pattern;
		enum sensor_kind kind;
		double scale;
	} channels[] = {
		{ "energy*_input", SENSOR_ENERGY, 1e-6 },
		{ "power*_input", SENSOR_POWER, 1e-6 },
		{ "power*_average", SENSOR_POWER, 1e-6 },
		{ "temp*_input", SENSOR_TEMPERATURE, 1e-3 },
		{ "freq*_input", SENSOR_FREQUENCY, 1e-6 },
	};
	g_autofree char *chip_name = read_name(chip, "/name", strrchr(chip, '/') + 1);

	for (size_t i = 0; i < G_N_ELEMENTS(channels); i++) {
		g_autoptr(GPtrArray) paths = list(chip, channels[i].pattern);

		for (guint j = 0; j < paths->len; j++) {
			const char *path = paths->pdata[j];
			g_autofree char *stem =
				g_strndup(path, (size_t)(strrchr(path, '_') - path));
			g_autofree char *input = g_strconcat(stem, "_input", NULL);
			g_autofree char *label = read_name(stem, "_label", strrchr(stem, '/') + 1);
			g_autofree char *name = g_strconcat(chip_name, " ", label, NULL);

			if (g_str_equal(path, input) || !g_file_test(input, G_FILE_TEST_EXISTS))
				add(sensors, channels[i].kind, name, path, channels[i].scale);
		}
	}
}

static void add_cpu(GPtrArray *sensors, const char *cpu)
{
	g_autofree char *path = g_build_filename(cpu, "cpufreq", "scaling_cur_freq", NULL);

	add(sensors, SENSOR_FREQUENCY, strrchr(cpu, '/') + 1, path, 1e-3);
}

static bool has_total(const GPtrArray *sensors)
{
	for (guint i = 0; i < sensors->len; i++) {
		const struct sensor *sensor = sensors->pdata[i];

		if (sensor->in_total && !sensor->denied)
			return true;
	}
	return false;
}

/* Without powercap's packages, other energy counters stand for the host, or else its power meters.
 * Cores are part of their socket. */
static void choose_total(GPtrArray *sensors)
{
	for (enum sensor_kind kind = SENSOR_ENERGY; kind <= SENSOR_POWER && !has_total(sensors);
	     kind++) {
		for (guint i = 0; i < sensors->len; i++) {
			struct sensor *sensor = sensors->pdata[i];

			sensor->in_total =
				sensor->kind == kind && !strcasestr(sensor->name, "core");
		}
	}
}

void sensors_find(GPtrArray *sensors, const char *sysfs)
{
	static const struct {
		const char *folder, *pattern;
		void (*add)(GPtrArray *sensors, const char *path);
	} sources[] = {
		{ "class/powercap", "*:*", add_zone },
		{ "class/hwmon", "hwmon*", add_chip },
		{ "devices/system/cpu", "cpu*", add_cpu },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
		g_autofree char *folder = g_build_filename(sysfs, sources[i].folder, NULL);
		g_autoptr(GPtrArray) paths = list(folder, sources[i].pattern);

		for (guint j = 0; j < paths->len; j++)
			sources[i].add(sensors, paths->pdata[j]);
	}
	choose_total(sensors);
}
