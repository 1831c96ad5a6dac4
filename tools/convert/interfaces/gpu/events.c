#include "tools/convert/interfaces/gpu/state.h"

#include "tools/convert/unify/registry.h"
#include "tools/otf2/vocabulary.h"

enum {
	HOST_RANK = 0
};

struct lane_writer {
	const struct gpu_lane *lane;
	struct track *track;
	const struct gpu_process *gpu;
	struct registry *registry;
	GHashTable *regions; /* From a name's id to its region, plus 1. */
	OTF2_ParameterRef launched;
};

static OTF2_RegionRef register_region(const struct lane_writer *writer, const struct gpu_name *name)
{
	const struct gpu_queue *queue = writer->lane->queue;
	const char *text = name ? name->text : "(unknown)";

	if (!queue)
		return registry_region(writer->registry,
				       (struct region_description){
					       text, .description = name ? name->domain : NULL,
					       .role = OTF2_REGION_ROLE_CODE,
					       .paradigm = OTF2_PARADIGM_USER });

	g_autofree char *demangled = symbols_demangle(text);
	return registry_region(writer->registry,
			       (struct region_description){
				       demangled, text, .file = gpu_apis[queue->api].kernel_file,
				       .role = OTF2_REGION_ROLE_FUNCTION,
				       .paradigm = gpu_apis[queue->api].paradigm });
}

static OTF2_RegionRef region_of(struct lane_writer *writer, const struct gpu_item *item)
{
	void *id = GUINT_TO_POINTER(item->name_or_bytes);
	guint known = GPOINTER_TO_UINT(g_hash_table_lookup(writer->regions, id));

	if (!known) {
		known = register_region(writer, g_hash_table_lookup(writer->gpu->names, id)) + 1;
		g_hash_table_insert(writer->regions, id, GUINT_TO_POINTER(known));
	}
	return known - 1;
}

static OTF2_TimeStamp move_to(struct track *track, uint64_t time)
{
	return track->now = MAX(track->now, MIN(time, track->process->end));
}

static void write_launch(const struct lane_writer *writer, const struct gpu_item *item)
{
	if (writer->lane->queue)
		OTF2_EvtWriter_ParameterUnsignedInt(writer->track->writer, NULL, writer->track->now,
						    writer->launched, item->launch);
}

static void write_region(struct lane_writer *writer, const struct gpu_item *item)
{
	struct track *track = writer->track;
	OTF2_RegionRef region = region_of(writer, item);

	OTF2_EvtWriter_Enter(track->writer, NULL, move_to(track, item->begin), region);
	write_launch(writer, item);
	if (item->end == UINT64_MAX)
		OTF2_AttributeList_AddUint8(
			track->attributes,
			registry_attribute(writer->registry, ATTRIBUTE_INFERRED, OTF2_TYPE_UINT8),
			INFERRED_CUT_OFF);
	OTF2_EvtWriter_Leave(track->writer, track->attributes, move_to(track, item->end), region);
}

static void write_copy(const struct lane_writer *writer, const struct gpu_item *item, uint64_t id)
{
	struct track *track = writer->track;
	OTF2_RmaWinRef window = writer->gpu->windows[writer->lane->queue->api];

	(item->kind == GPU_COPY_TO_HOST ? OTF2_EvtWriter_RmaPut : OTF2_EvtWriter_RmaGet)(
		track->writer, NULL, move_to(track, item->begin), window,
		item->kind == GPU_COPY_ON_DEVICE ? writer->lane->rank : HOST_RANK,
		item->name_or_bytes, id);
	write_launch(writer, item);
	OTF2_EvtWriter_RmaOpCompleteBlocking(track->writer, NULL, move_to(track, item->end), window,
					     id);
}

void gpu_write_lane(const struct gpu_lane *lane)
{
	const struct process *process = lane->track->process;
	g_autoptr(GHashTable) regions = g_hash_table_new(NULL, NULL);
	struct lane_writer writer = { lane, lane->track, gpu_process_of(process),
				      process->conversion->registry, regions };
	const GArray *items = lane->queue ? writer.gpu->work : writer.gpu->ranges;

	if (lane->queue)
		writer.launched = registry_parameter(writer.registry, PARAMETER_LAUNCHED,
						     OTF2_PARAMETER_TYPE_UINT64);
	for (guint i = 0; i < lane->items->len; i++) {
		guint index = g_array_index(lane->items, guint, i);
		const struct gpu_item *item = &g_array_index(items, struct gpu_item, index);

		/* A snapshot ends with what was over when it was taken. */
		if (item->begin > process->end && process->running)
			break;
		if (!lane->queue || item->kind == GPU_KERNEL)
			write_region(&writer, item);
		else
			write_copy(&writer, item, index);
	}
}
