#include "tools/collect/sensors.h"

#include "tools/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

/* Counters are updated about once a millisecond, so power over less than this is noise. */
#define SHORTEST_POWER_SECONDS 0.0009

static void free_sensor(void *data)
{
	struct sensor *sensor = data;

	g_free(sensor->name);
	g_free(sensor->path);
	g_free(sensor);
}

GPtrArray *sensors_new(void)
{
	return g_ptr_array_new_with_free_func(free_sensor);
}

struct sensor *sensors_add(GPtrArray *sensors, enum sensor_kind kind, char *name, char *path,
			   double scale)
{
	struct sensor *sensor = g_new(struct sensor, 1);

	*sensor = (struct sensor){ kind, name, path, scale };
	g_ptr_array_add(sensors, sensor);
	return sensor;
}

void sensors_add_files(GPtrArray *sensors, const char *lines)
{
	g_auto(GStrv) entries = g_strsplit(lines, "\n", -1);

	for (char **entry = entries; *entry; entry++) {
		const char *equals = strchr(*entry, '=');

		if (equals)
			sensors_add(sensors, SENSOR_FILE,
				    g_strndup(*entry, (size_t)(equals - *entry)),
				    g_strdup(equals + 1), 1);
	}
}

bool sensor_read_file(const char *path, double *value)
{
	char text[4096];
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
	ssize_t size = fd < 0 ? -1 : read(fd, text, sizeof text - 1);
	int cause = size < 0 ? errno : EINVAL;

	if (fd >= 0)
		close(fd);
	errno = cause;
	if (size <= 0 || memchr(text, 0, (size_t)size))
		return false;
	text[size] = '\0';
	/* Digits within a word, as in "cpu0", are no number. */
	for (char *at = text, *end; *at; at++) {
		if (!strchr("+-.0123456789", *at) ||
		    (at > text && (g_ascii_isalnum(at[-1]) || at[-1] == '_')))
			continue;
		*value = g_ascii_strtod(at, &end);
		if (end > at && isfinite(*value))
			return true;
	}
	errno = EINVAL;
	return false;
}

char *sensor_remedy(const struct sensor *sensor)
{
	g_autofree char *word = text_shell_word(sensor->path);

	return g_strdup_printf(
		"this user may not read it; run as root, or have root run `chmod a+r %s`", word);
}

/* Each sensor has two ids. The second is for the power that follows from an energy counter. */
static uint32_t id_of(guint index, bool derived)
{
	return 2 * index + 1 + derived;
}

static void define(struct store *store, uint32_t id, bool in_total, enum sensor_kind kind,
		   const char *name)
{
	static const struct {
		const char *word, *unit;
	} kinds[] = { { " energy", "J" },
		      { " power", "W" },
		      { " temperature", "degC" },
		      { " frequency", "MHz" },
		      { "", "" } };
	g_autofree char *whole_name = g_strconcat(name, kinds[kind].word, NULL);
	struct sensor_definition definition = { id, kind == SENSOR_ENERGY, in_total };

	g_strlcpy(definition.unit, kinds[kind].unit, sizeof definition.unit);
	store_define(store, DEFINE_SENSOR, &definition, sizeof definition, whole_name);
}

void sensors_define(const GPtrArray *sensors, struct store *store)
{
	for (guint i = 0; i < sensors->len; i++) {
		const struct sensor *sensor = sensors->pdata[i];

		if (sensor->denied) {
			g_autofree char *remedy = sensor_remedy(sensor);

			store_note(store, "the sensor %s is left out: %s", sensor->name, remedy);
			continue;
		}
		define(store, id_of(i, false), sensor->in_total, sensor->kind, sensor->name);
		if (sensor->kind == SENSOR_ENERGY)
			define(store, id_of(i, true), false, SENSOR_POWER, sensor->name);
	}
}

static void put(struct store *store, uint64_t time, uint32_t id, double value)
{
	store_event(store, STREAM_OF_SENSORS, time, EVENT_SENSOR_VALUE,
		    &(struct sensor_value){ id, 0, value }, sizeof(struct sensor_value));
}

static void put_energy(struct store *store, uint64_t time, struct sensor *sensor, guint index,
		       double reading)
{
	double rise = sensor->has_reading ? reading - sensor->reading : 0;
	double seconds = (double)(time - sensor->read_at) / 1e9;

	/* A counter with no known range has been reset, and what it gained meanwhile is unknown. */
	if (rise < 0)
		rise = sensor->range ? MAX(0, rise + sensor->range) : 0;
	sensor->total += rise;
	put(store, time, id_of(index, false), sensor->total * sensor->scale);
	if (sensor->has_reading && seconds >= SHORTEST_POWER_SECONDS)
		put(store, time, id_of(index, true), rise * sensor->scale / seconds);
}

void sensors_poll(GPtrArray *sensors, struct store *store)
{
	for (guint i = 0; i < sensors->len; i++) {
		struct sensor *sensor = sensors->pdata[i];
		double reading;

		if (sensor->denied || !sensor_read_file(sensor->path, &reading))
			continue;

		uint64_t time = store_read_clock(store);
		if (sensor->kind == SENSOR_ENERGY)
			put_energy(store, time, sensor, i, reading);
		else
			put(store, time, id_of(i, false), reading * sensor->scale);
		sensor->has_reading = true;
		sensor->reading = reading;
		sensor->read_at = time;
	}
}

void sensors_note_silent(const GPtrArray *sensors, struct store *store)
{
	for (guint i = 0; i < sensors->len; i++) {
		const struct sensor *sensor = sensors->pdata[i];
		double reading;

		if (sensor->kind == SENSOR_FILE && !sensor->has_reading &&
		    !sensor_read_file(sensor->path, &reading))
			store_note(store, "--sensor-file %s gave no reading: %s", sensor->path,
				   errno == EINVAL ? "it holds no number in ASCII or UTF-8 text"
						   : g_strerror(errno));
	}
}
