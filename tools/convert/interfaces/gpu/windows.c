/* OTF2 has a copy as a one-sided transfer. Each process has a window for each API that it uses, in
 * which its main thread has rank 0, and its streams follow in the order of their locations. */
#include "tools/convert/interfaces/gpu/state.h"

#include "tools/convert/unify/registry.h"

static bool uses(const struct process *process, enum gpu_api api)
{
	return gpu_process_of(process) && gpu_process_of(process)->apis >> api & 1;
}

static void rank_lanes(const struct gpu_process *gpu)
{
	uint32_t counts[GPU_APIS] = { 0 };

	for (guint i = 0; i < gpu->lanes->len; i++) {
		struct gpu_lane *lane = gpu->lanes->pdata[i];

		lane->rank = lane->queue ? ++counts[lane->queue->api] : 0;
	}
}

void gpu_number_windows(struct conversion *conversion)
{
	for (enum gpu_api api = 0; api < GPU_APIS; api++) {
		for (guint i = 0; i < conversion->everyone->len; i++) {
			const struct process *process = conversion->everyone->pdata[i];

			if (!uses(process, api))
				continue;
			gpu_process_of(process)->windows[api] = conversion->windows++;
			rank_lanes(gpu_process_of(process));
		}
	}
}

/* The leader alone knows all streams, and only at the end. Their ids follow the registry's. */
struct window_writer {
	struct conversion *conversion;
	OTF2_GlobalDefWriter *writer;
	OTF2_GroupRef next_group;
	OTF2_CommRef next_comm;
};

static OTF2_GroupRef write_group(struct window_writer *windows, OTF2_GroupType type,
				 enum gpu_api api, const GArray *members)
{
	OTF2_GlobalDefWriter_WriteGroup(windows->writer, windows->next_group, 0, type,
					gpu_apis[api].paradigm, OTF2_GROUP_FLAG_NONE, members->len,
					(const uint64_t *)members->data);
	return windows->next_group++;
}

/* Appends the locations of the process's window. */
static void list_members(const struct process *process, enum gpu_api api, GArray *locations)
{
	for (guint i = 0; uses(process, api) && i < process->tracks->len; i++) {
		const struct track *track = process->tracks->pdata[i];

		if (!i || (track->context && track->paradigm == gpu_apis[api].paradigm))
			g_array_append_val(locations, track->location);
	}
}

/* Returns how many members it has. They lie in the API's list from `first` on. */
static guint write_window(struct window_writer *windows, const struct process *process,
			  enum gpu_api api, uint64_t first)
{
	g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	OTF2_StringRef name = archive_string(windows->conversion->archive, gpu_apis[api].window);

	list_members(process, api, places);
	for (guint i = 0; i < places->len; i++)
		g_array_index(places, uint64_t, i) = first + i;
	OTF2_GlobalDefWriter_WriteComm(
		windows->writer, windows->next_comm, name,
		write_group(windows, OTF2_GROUP_TYPE_COMM_GROUP, api, places), OTF2_UNDEFINED_COMM,
		OTF2_COMM_FLAG_NONE);
	OTF2_GlobalDefWriter_WriteRmaWin(windows->writer, gpu_process_of(process)->windows[api],
					 name, windows->next_comm++, OTF2_RMA_WIN_FLAG_NONE);
	return places->len;
}

void gpu_write_windows(struct conversion *conversion, OTF2_GlobalDefWriter *writer)
{
	const GPtrArray *processes = conversion->everyone;
	GPtrArray *const *rows = conversion->registry->definitions.rows;
	struct window_writer windows = { conversion, writer, rows[DEFINED_GROUPS]->len,
					 rows[DEFINED_COMMS]->len };

	for (enum gpu_api api = 0; api < GPU_APIS; api++) {
		g_autoptr(GArray) locations = g_array_new(FALSE, FALSE, sizeof(uint64_t));
		uint64_t first = 0;

		for (guint i = 0; i < processes->len; i++)
			list_members(processes->pdata[i], api, locations);
		if (locations->len)
			write_group(&windows, OTF2_GROUP_TYPE_COMM_LOCATIONS, api, locations);
		for (guint i = 0; i < processes->len; i++)
			if (uses(processes->pdata[i], api))
				first += write_window(&windows, processes->pdata[i], api, first);
	}
}
