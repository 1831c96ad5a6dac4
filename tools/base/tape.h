/* Keeps any number of fixed-size records in flat memory, and plays them backwards. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct tape;

struct tape *tape_new(size_t record_bytes);
void tape_free(struct tape *tape);

/* Copies `record`. */
void tape_add(struct tape *tape, const void *record);

/* Hands over each record, the latest first. It may be played again. Fails if a scratch file does.
 */
bool tape_play_backwards(struct tape *tape, void (*take)(const void *record, void *data),
			 void *data, GError **error);
