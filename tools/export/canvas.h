/* What the parts of a timeline share: the sink, the labels, and the numbering of tracks. */
#pragma once

#include "tools/export/sink.h"

struct canvas {
	struct sink *sink;
	struct relay *relay;
	GHashTable *labels_by_text, *labels_by_address;
	struct label **region_names, **region_categories;
	uint32_t last_id;
	uint64_t steps;
};

void canvas_start(struct canvas *canvas, struct sink *sink, struct output *output,
		  const struct trace *trace);

/* Writes the rest, and frees all but `steps`. */
void canvas_finish(struct canvas *canvas);

/* The label of any bytes. It lasts as long as the canvas. */
struct label *canvas_label(struct canvas *canvas, const char *raw);

/* The same, but quicker, for a string that outlives the canvas. */
struct label *canvas_lasting_label(struct canvas *canvas, const char *raw);

/* Returns a step that begins a slice of `region`. */
struct step canvas_begin(struct canvas *canvas, const struct track *track, uint64_t time,
			 const struct region *region);

/* The id of a process, which is also that of its main thread, as in Linux. */
static inline uint32_t canvas_process_id(const struct process *process)
{
	return process->index + 1;
}

void canvas_add_process(struct canvas *canvas, const struct process *process, const char *name);

/* Gives `track` the next id, unless it has one, and announces it. */
void canvas_add_track(struct canvas *canvas, struct track *track);

static inline void canvas_draw(struct canvas *canvas, const struct step *step)
{
	canvas->steps++;
	canvas->sink->step(canvas->sink, step);
	relay_pass_if_full(canvas->relay, &canvas->sink->block);
}
