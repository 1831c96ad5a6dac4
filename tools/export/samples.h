/* The sampled stacks of a thread as a flame chart, on a track beside the thread's own.
 *
 * A frame that neighbouring samples share is one slice. A sample lasts until the next, unless the
 * pause is so long that the thread cannot have been running. */
#pragma once

#include "tools/export/canvas.h"

/* One for each location. Zero all but the first two members. */
struct samples {
	struct canvas *canvas;
	uint64_t latest_end; /* No slice goes beyond this time. */

	struct track track;
	const struct calling_context *open; /* The innermost slice, or NULL. */
	uint64_t last, usual_gap;
};

void samples_add(struct samples *samples, const struct event *event);

/* Ends the slices that are open. */
void samples_finish(struct samples *samples);
