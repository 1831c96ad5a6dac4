/* The sampled stacks of a thread as a flame chart, on a track beside the thread's own.
 *
 * A frame that neighbouring samples share is one slice. A sample reaches back over the time that it
 * stands for, and to the sample before if that is near. */
#pragma once

#include "tools/export/canvas.h"

/* One for each location. Zero all but the first two members. */
struct samples {
	struct canvas *canvas;
	uint64_t last; /* No slice begins before this time. */

	struct track track;
	const struct calling_context *open; /* The innermost slice, or NULL. */
};

void samples_add(struct samples *samples, const struct event *event);

/* Ends the slices that are open. */
void samples_finish(struct samples *samples);
