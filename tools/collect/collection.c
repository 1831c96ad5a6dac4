#include "tools/collect/collection.h"

#include "tools/collect/kernel.h"
#include "tools/collect/sensors.h"

#include <poll.h>

struct collection {
	struct store *store;
	struct kernel *kernel; /* Or NULL. */
	GPtrArray *sensors;
	uint64_t period_ns, next_poll;
};

static void define_collector(struct collection *collection, bool has_ended)
{
	struct collector_definition definition = { clock_nanoseconds(CLOCK_PROCESS_CPUTIME_ID),
						   .has_ended = has_ended };

	if (collection->kernel)
		kernel_describe(collection->kernel, &definition);
	store_define(collection->store, DEFINE_COLLECTOR, &definition, sizeof definition, "");
}

static void poll_sensors(struct collection *collection, uint64_t now)
{
	sensors_poll(collection->sensors, collection->store);
	collection->next_poll += collection->period_ns;
	if (collection->next_poll < now)
		collection->next_poll = now + collection->period_ns;
}

struct collection *collection_start(const struct collection_settings *settings, struct store *store)
{
	struct collection *collection = g_new0(struct collection, 1);

	*collection =
		(struct collection){ store, NULL, sensors_new(), 1000000000 / settings->sensor_hz };
	if (*settings->kernel)
		collection->kernel = kernel_start(settings->kernel, settings->kernel_buffer, store);
	if (settings->sensors) {
		sensors_find(collection->sensors, settings->sysfs);
		if (!collection->sensors->len)
			store_note(store,
				   "--sensors found none in powercap, hwmon or cpufreq under %s; "
				   "have root load "
				   "their drivers, such as intel_rapl_msr, or name a file with "
				   "--sensor-file",
				   settings->sysfs);
	}
	sensors_add_files(collection->sensors, settings->sensor_files);
	sensors_define(collection->sensors, store);
	define_collector(collection, false);
	poll_sensors(collection, store_read_clock(store));
	store_flush(store);
	return collection;
}

void collection_follow(struct collection *collection, pid_t pid)
{
	if (collection->kernel)
		kernel_follow(collection->kernel, pid);
}

bool collection_run(struct collection *collection, int fd, double seconds)
{
	uint64_t now = store_read_clock(collection->store), end = now + (uint64_t)(seconds * 1e9);
	struct pollfd sources[] = {
		{ fd, POLLIN },
		{ collection->kernel ? kernel_descriptor(collection->kernel) : -1, POLLIN }
	};

	while (now < end && !sources[0].revents) {
		uint64_t wake =
			collection->sensors->len ? CLAMP(collection->next_poll, now, end) : end;

		ppoll(sources, G_N_ELEMENTS(sources),
		      &(struct timespec){ (time_t)((wake - now) / 1000000000),
					  (long)((wake - now) % 1000000000) },
		      NULL);
		now = store_read_clock(collection->store);
		if (collection->kernel)
			kernel_read(collection->kernel, false);
		if (now >= collection->next_poll)
			poll_sensors(collection, now);
	}
	store_flush(collection->store);
	return sources[0].revents;
}

void collection_finish(struct collection *collection)
{
	sensors_poll(collection->sensors, collection->store);
	sensors_note_silent(collection->sensors, collection->store);
	if (collection->kernel)
		kernel_read(collection->kernel, true);
	define_collector(collection, true);
	store_free(collection->store);
}
