/* The kernel's events of one location, on a track for each group. */
#pragma once

#include "tools/export/canvas.h"
#include "tools/otf2/read/kernel_events.h"

struct kernel_tracks {
	struct canvas *canvas;
	uint64_t earliest; /* Of the window. */

	/* Private: */
	GHashTable *by_group;
	struct event change; /* The latest of the CPU state. */
	uint64_t latest;
};

/* Sees every event. Returns whether it was the kernel's, and so is dealt with. */
bool kernel_tracks_add(struct kernel_tracks *tracks, const struct event *event);

/* After the location's last event. */
void kernel_tracks_finish(struct kernel_tracks *tracks);
