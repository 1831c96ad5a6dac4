/* The tables of GPUs. */
#include "tools/report/catalogue.h"

static void fill_kernels(struct table *table, const struct analysis *analysis)
{
	const struct devices *devices = analysis->parts.devices;

	for (guint i = 0; devices && i < devices->uses.kernels->len; i++) {
		const struct kernel_use *kernel = devices->uses.kernels->pdata[i];

		table_time(table, kernel->time);
		table_count(table, kernel->calls);
		table_time(table, kernel->time / MAX(kernel->calls, 1));
		table_time(table, kernel->longest);
		table_text(table, kernel->region->name);
		table_text(table, kernel->device);
	}
}

const struct table_kind kernels_table = {
	.name = "kernels",
	.title = "GPU kernels",
	.explanation = "Times are the device's own.",
	.columns =
		(const struct column[]){
			{ "seconds", "time", CELL_SECONDS },
			{ "calls", "calls", CELL_COUNT },
			{ "mean_seconds", "mean", CELL_SECONDS },
			{ "longest_seconds", "longest", CELL_SECONDS },
			{ "name", "kernel", CELL_TEXT },
			{ "device", "device", CELL_TEXT },
			{ 0 },
		},
	.fill = fill_kernels,
	.order = "seconds",
};

static void fill_devices(struct table *table, const struct analysis *analysis)
{
	const struct devices *devices = analysis->parts.devices;

	for (guint i = 0; devices && i < devices->uses.devices->len; i++) {
		const struct device_use *use = devices->uses.devices->pdata[i];
		uint64_t span = use->last - MIN(use->first, use->last);

		table_text(table, use->process->label);
		catalogue_rank(table, analysis, use->process);
		table_time(table, use->busy);
		table_number(table, 1 - (double)use->busy / (double)span);
		table_count(table, use->kernels);
		table_time(table, use->kernel_time);
		table_count(table, use->copies);
		table_time(table, use->copy_time);
		for (int direction = 0; direction < COPY_DIRECTIONS; direction++)
			table_count(table, use->bytes[direction]);
		table_text(table, use->device);
	}
}

const struct table_kind devices_table = {
	.name = "devices",
	.title = "GPUs",
	.explanation = "Idle is the time with nothing on any stream, from the first launch to the "
		       "end of the last work.",
	.columns =
		(const struct column[]){
			{ "label", "process", CELL_TEXT },
			{ "rank", NULL, CELL_INTEGER },
			{ "busy_seconds", "busy", CELL_SECONDS },
			{ "idle_share", "idle", CELL_SHARE },
			{ "kernels", "kernels", CELL_COUNT },
			{ "kernel_seconds", NULL, CELL_SECONDS },
			{ "copies", "copies", CELL_COUNT },
			{ "copy_seconds", "copying", CELL_SECONDS, .hides_zeros = true },
			{ "bytes_to_device", "to it", CELL_BYTES, .hides_zeros = true },
			{ "bytes_to_host", "from it", CELL_BYTES, .hides_zeros = true },
			{ "bytes_on_device", "on it", CELL_BYTES, .hides_zeros = true },
			{ "device", "device", CELL_TEXT },
			{ 0 },
		},
	.fill = fill_devices,
	.order = "busy_seconds",
};
