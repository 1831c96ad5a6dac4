/* The calls of a thread as slices, with their arguments and the ends of their flows. */
#pragma once

#include "tools/export/canvas.h"

struct slices;

/* One serves every location in turn. `track` is read at each event. */
struct slices *slices_new(struct canvas *canvas, const struct track *track, struct flows *flows);
void slices_free(struct slices *slices);

/* Takes every event but metrics and samples. */
void slices_add(struct slices *slices, const struct event *event);

/* The greatest nesting so far. */
unsigned slices_deepest(const struct slices *slices);
