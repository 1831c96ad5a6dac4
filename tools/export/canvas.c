#include "tools/export/canvas.h"

#include <string.h>

static void free_label(void *data)
{
	struct label *label = data;

	g_free(label->text);
	g_free(label->encoded);
	g_free(label);
}

void canvas_start(struct canvas *canvas, struct sink *sink, struct output *output,
		  const struct trace *trace)
{
	*canvas = (struct canvas){
		.sink = sink,
		.relay = relay_start(sink->write, output),
		.labels_by_text = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_label),
		.labels_by_address = g_hash_table_new(NULL, NULL),
		.region_names = g_new0(struct label *, trace->regions->len),
		.region_categories = g_new0(struct label *, trace->regions->len),
		.last_id = trace->processes->len,
	};
}

void canvas_finish(struct canvas *canvas)
{
	struct sink *sink = canvas->sink;

	if (sink->finish)
		sink->finish(sink);
	relay_finish(canvas->relay, &sink->block);
	g_hash_table_unref(canvas->labels_by_text);
	g_hash_table_unref(canvas->labels_by_address);
	g_free(canvas->region_names);
	g_free(canvas->region_categories);
}

struct label *canvas_label(struct canvas *canvas, const char *raw)
{
	g_autofree char *text = g_utf8_make_valid(raw, -1);
	struct label *label = g_hash_table_lookup(canvas->labels_by_text, text);

	if (label)
		return label;
	label = g_new0(struct label, 1);
	label->id = g_hash_table_size(canvas->labels_by_text) + 1;
	label->length = strlen(text);
	label->text = g_steal_pointer(&text);
	g_hash_table_insert(canvas->labels_by_text, label->text, label);
	return label;
}

struct label *canvas_lasting_label(struct canvas *canvas, const char *raw)
{
	struct label *label = g_hash_table_lookup(canvas->labels_by_address, raw);

	if (!label) {
		label = canvas_label(canvas, raw);
		g_hash_table_insert(canvas->labels_by_address, (void *)raw, label);
	}
	return label;
}

static const char *category_of(const struct region *region)
{
	static const char *const by_activity[ACTIVITY_COUNT] = {
		[ACTIVITY_COMPUTE] = "function", [ACTIVITY_MPI] = "mpi",
		[ACTIVITY_SYNC] = "sync",        [ACTIVITY_IO] = "io",
		[ACTIVITY_SLEEP] = "function",   [ACTIVITY_OTHER] = "function",
		[ACTIVITY_GPU] = "gpu",          [ACTIVITY_UNKNOWN] = "tracerun",
	};

	if (region_is_on_gpu(region))
		return region_is_copy(region) ? "copy" : "kernel";
	if (region->paradigm == OTF2_PARADIGM_USER)
		return *region->description ? region->description : "user";
	return region->paradigm == OTF2_PARADIGM_OPENMP ? "openmp" : by_activity[region->activity];
}

struct step canvas_begin(struct canvas *canvas, const struct track *track, uint64_t time,
			 const struct region *region)
{
	uint32_t index = region->index;

	if (!canvas->region_names[index]) {
		canvas->region_names[index] = canvas_label(canvas, region->name);
		canvas->region_categories[index] = canvas_label(canvas, category_of(region));
	}
	return (struct step){ STEP_BEGIN, track, time, canvas->region_names[index],
			      canvas->region_categories[index] };
}

void canvas_add_process(struct canvas *canvas, const struct process *process, const char *name)
{
	canvas->sink->process(canvas->sink, canvas_process_id(process), canvas_label(canvas, name));
	relay_pass_if_full(canvas->relay, &canvas->sink->block);
}

void canvas_add_track(struct canvas *canvas, struct track *track)
{
	if (!track->id)
		track->id = ++canvas->last_id;
	canvas->sink->track(canvas->sink, track);
	relay_pass_if_full(canvas->relay, &canvas->sink->block);
}
