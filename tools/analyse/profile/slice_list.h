/* Lists of stretches of time that stay within a fixed size. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* What `owner` and `detail` mean is up to each list: see timeline.h. */
struct slice {
	uint64_t begin, end;
	uint32_t owner, detail;
};

struct slice_list {
	GArray *kept;
	guint room;
	uint64_t shortest; /* Above 0 once slice_list_add() has dropped any. */
	uint32_t step;     /* How many of slice_list_add_sample()'s one slice stands for. */
};

struct slice_list slice_list_new(guint room);
void slice_list_clear(struct slice_list *slices);

/* Once there are too many, only the longest are kept. */
void slice_list_add(struct slice_list *slices, struct slice slice);
void slice_list_halve(struct slice_list *slices);

/* Once there are too many, neighbours are joined: the lengths add up, one owner is drawn by lot,
 * and `detail` counts them. They come in order. */
void slice_list_add_sample(struct slice_list *slices, struct slice sample);
void slice_list_halve_samples(struct slice_list *slices);
