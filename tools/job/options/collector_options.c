#include "tools/job/options/collector_options.h"

#include "tools/base/files.h"
#include "tools/base/message.h"
#include "tools/collect/groups.h"
#include "tools/job/options/values.h"

enum {
	USUAL_SENSOR_HZ = 10,
	HIGHEST_SENSOR_HZ = 1000,
	SMALLEST_BUFFER = 4 << 10,
	LARGEST_BUFFER = 1 << 30,
};

static bool append(char *to, size_t size, const char *text, const struct option_value *value,
		   GError **error)
{
	return g_strlcat(to, text, size) < size ||
	       fail(error, "%s takes at most %zu characters in all; give it fewer or shorter names",
		    value->source, size - 1);
}

/* The option may be given several times. */
static bool read_groups(const GArray *options, struct collection_settings *settings, GError **error)
{
	g_autoptr(GString) given = g_string_new(NULL);
	const struct option_value *last = options_find(options, OPTION_kernel);

	for (guint i = 0; i < options->len; i++)
		if (g_array_index(options, struct option_value, i).id == OPTION_kernel)
			g_string_append_printf(given, "%s,",
					       g_array_index(options, struct option_value, i).text);

	g_autofree char *groups = last ? groups_parse(given->str, last->source, error) : NULL;
	return !last ||
	       (groups && append(settings->kernel, sizeof settings->kernel, groups, last, error));
}

static bool add_files(const struct option_value *value, struct collection_settings *settings,
		      GError **error)
{
	g_auto(GStrv) entries = g_strsplit_set(value->text, ",\r\n", -1);

	for (char **entry = entries; *entry; entry++) {
		const char *given = g_strstrip(*entry), *equals = given + strcspn(given, "=/");
		bool is_named = *equals == '=';
		g_autofree char *path = path_canonical(is_named ? equals + 1 : given, NULL);
		g_autofree char *name = is_named ? g_strndup(given, (size_t)(equals - given))
						 : g_path_get_basename(path);
		g_autofree char *line =
			g_strdup_printf("%s=%s\n", g_strdelimit(name, "=", '_'), path);

		if (!*given)
			continue;
		if (!*name || g_file_test(path, G_FILE_TEST_IS_DIR))
			return fail(error,
				    "%s takes PATH or NAME=PATH of a file that holds a number, not "
				    "\"%s\"",
				    value->source, given);
		if (!append(settings->sensor_files, sizeof settings->sensor_files, line, value,
			    error))
			return false;
	}
	return true;
}

static bool read_sysfs(const GArray *options, struct collection_settings *settings, GError **error)
{
	const struct option_value *value = options_find(options, OPTION_sysfs_root);
	g_autofree char *path = path_canonical(value ? value->text : "/sys", NULL);

	if (value && !g_file_test(path, G_FILE_TEST_IS_DIR))
		return fail(error, "%s takes a folder laid out like /sys, and %s is none",
			    value->source, path);
	if (value)
		return append(settings->sysfs, sizeof settings->sysfs, path, value, error);
	g_strlcpy(settings->sysfs, path, sizeof settings->sysfs);
	return true;
}

bool collector_read_options(const GArray *options, struct collection_settings *settings,
			    GError **error)
{
	uint64_t hz = USUAL_SENSOR_HZ;

	for (guint i = 0; i < options->len; i++) {
		const struct option_value *value = &g_array_index(options, struct option_value, i);

		if (value->id == OPTION_sensor_file && !add_files(value, settings, error))
			return false;
	}
	if (!value_count(options, OPTION_sensor_rate, 1, HIGHEST_SENSOR_HZ, &hz, error))
		return false;
	settings->sensor_hz = (uint32_t)hz;
	return value_flag(options, OPTION_sensors, &settings->sensors, error) &&
	       value_size(options, OPTION_kernel_buffer, SMALLEST_BUFFER, LARGEST_BUFFER,
			  &settings->kernel_buffer, error) &&
	       read_sysfs(options, settings, error) && read_groups(options, settings, error);
}
