/* Sensors: numbers in files, which are read again and again. */
#pragma once

#include "tools/collect/store.h"

enum sensor_kind {
	SENSOR_ENERGY,
	SENSOR_POWER,
	SENSOR_TEMPERATURE,
	SENSOR_FREQUENCY,
	SENSOR_FILE, /* One that the user named. */
};

struct sensor {
	enum sensor_kind kind;
	char *name, *path;
	double scale; /* From the file's unit to ours. */
	double range; /* Where an energy counter wraps, in the file's unit; 0 if unknown. */
	bool in_total;
	bool denied;

	bool has_reading;
	double reading, total;
	uint64_t read_at;
};

/* An array of struct sensor, which frees them. */
GPtrArray *sensors_new(void);
struct sensor *sensors_add(GPtrArray *sensors, enum sensor_kind kind, char *name, char *path,
			   double scale);

/* Adds the sensors of powercap, hwmon and cpufreq under `sysfs`. */
void sensors_find(GPtrArray *sensors, const char *sysfs);

/* Adds a sensor for each line, "NAME=PATH". */
void sensors_add_files(GPtrArray *sensors, const char *lines);

/* The first number in a file. Sets errno, to EINVAL if it holds none. */
bool sensor_read_file(const char *path, double *value);

/* For the caller to free: why a sensor that is `denied` cannot be read, and the remedy. */
char *sensor_remedy(const struct sensor *sensor);

void sensors_define(const GPtrArray *sensors, struct store *store);
void sensors_poll(GPtrArray *sensors, struct store *store);

/* Notes the named files that never gave a number. */
void sensors_note_silent(const GPtrArray *sensors, struct store *store);
