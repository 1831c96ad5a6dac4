#include "tools/analyse/gpu/device_use.h"

#include <string.h>

static guint hash_kernel(const void *key)
{
	const struct kernel_use *kernel = key;

	return g_direct_hash(kernel->region) * 31 + g_direct_hash(kernel->device);
}

static gboolean same_kernel(const void *left, const void *right)
{
	const struct kernel_use *a = left, *b = right;

	return a->region == b->region && a->device == b->device;
}

void device_uses_init(struct device_uses *uses, const struct run *run)
{
	*uses = (struct device_uses){
		g_ptr_array_new_with_free_func(g_free),
		g_ptr_array_new_with_free_func(g_free),
		.run = run,
		.kernel_set = g_hash_table_new(hash_kernel, same_kernel),
		.of_location = g_new0(struct device_use *, run->trace->locations->len),
		.names = g_string_chunk_new(256),
	};
	for (int habit = 0; habit < DEVICE_HABITS; habit++)
		uses->losses[habit] = g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

void device_uses_clear(struct device_uses *uses)
{
	for (int habit = 0; habit < DEVICE_HABITS; habit++)
		g_hash_table_unref(uses->losses[habit]);
	g_hash_table_unref(uses->kernel_set);
	g_ptr_array_unref(uses->kernels);
	g_ptr_array_unref(uses->devices);
	g_free(uses->of_location);
	g_string_chunk_free(uses->names);
}

/* A stream is named "API[DEVICE:STREAM]". */
static struct device_use describe(struct device_uses *uses, const struct location *stream)
{
	int api_length = (int)strcspn(stream->name, "[");
	const char *rest = stream->name + api_length;
	uint32_t number = *rest ? (uint32_t)g_ascii_strtoull(rest + 1, NULL, 10) : 0;
	g_autofree char *name = stream->device ? g_strdup(stream->device)
					       : g_strdup_printf("%.*s device %u", api_length,
								 stream->name, number);

	return (struct device_use){ stream->process, g_string_chunk_insert_const(uses->names, name),
				    number, .first = UINT64_MAX };
}

static struct device_use *device_of(struct device_uses *uses, uint32_t stream)
{
	if (uses->of_location[stream])
		return uses->of_location[stream];

	struct device_use wanted = describe(uses, run_location(uses->run, stream));
	guint later = uses->devices->len;
	for (struct device_use *known;
	     later && (known = uses->devices->pdata[later - 1])->process == wanted.process; later--)
		if (known->device == wanted.device && known->number == wanted.number)
			return uses->of_location[stream] = known;
	uses->processes += later == uses->devices->len;
	g_ptr_array_add(uses->devices,
			uses->of_location[stream] = g_memdup(&wanted, sizeof wanted));
	return uses->of_location[stream];
}

void device_uses_begin(struct device_uses *uses, uint32_t stream, uint64_t launched, uint64_t time)
{
	if (!uses->run->threads[stream].selected)
		return;

	struct device_use *device = device_of(uses, stream);
	device->first = MIN(device->first, selection_clamp(uses->run->selection, launched));
	if (!device->running++)
		device->busy_since = time;
}

static struct kernel_use *kernel_of(struct device_uses *uses, struct kernel_use wanted)
{
	struct kernel_use *kernel = g_hash_table_lookup(uses->kernel_set, &wanted);

	if (!kernel) {
		g_ptr_array_add(uses->kernels, kernel = g_memdup(&wanted, sizeof wanted));
		g_hash_table_add(uses->kernel_set, kernel);
	}
	return kernel;
}

void device_uses_end(struct device_uses *uses, struct moment work, const struct region *region,
		     uint64_t bytes)
{
	const struct run *run = uses->run;
	struct device_use *device = uses->of_location[work.location];
	uint64_t time = selection_overlap(run->selection, work.begin, work.end);
	bool counts = selection_covers(run->selection, work.begin);

	if (!device)
		return;
	device->last = selection_clamp(run->selection, work.end);
	if (!--device->running)
		device->busy += selection_overlap(run->selection, device->busy_since, work.end);
	if (region_is_copy(region)) {
		device->copies += counts;
		device->copy_time += time;
		for (int direction = 0; counts && direction < COPY_DIRECTIONS; direction++)
			device->bytes[direction] +=
				region == run->trace->copies[direction] ? bytes : 0;
	} else if (counts || time) {
		struct kernel_use *kernel =
			kernel_of(uses, (struct kernel_use){ region, device->device });

		device->kernels += counts;
		device->kernel_time += time;
		kernel->calls += counts;
		kernel->time += time;
		kernel->longest = MAX(kernel->longest, time);
	}
}

void device_uses_lose(struct device_uses *uses, enum device_habit habit, const struct place *place,
		      struct moment moment, uint64_t time, uint64_t work)
{
	struct device_loss *loss = g_hash_table_lookup(uses->losses[habit], place);

	if (!uses->run->threads[moment.location].selected ||
	    !selection_covers(uses->run->selection, moment.begin))
		return;
	if (!loss)
		g_hash_table_insert(uses->losses[habit], (void *)place,
				    loss = g_new0(struct device_loss, 1));
	loss->count++;
	loss->time += time;
	loss->work += work;
	moment_keep_longest(&loss->longest, moment);
}
