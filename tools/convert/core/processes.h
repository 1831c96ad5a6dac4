/* Makes and frees the converter's processes. */
#pragma once

#include "tools/convert/core/model.h"

/* Takes `spool`. */
struct process *process_new(struct conversion *conversion, struct spool *spool);

/* Another converter's. Takes `header`. */
struct process *process_new_outline(struct conversion *conversion, struct spool_header *header,
				    uint32_t converter);

/* Lets an outline have tracks, notes and properties. */
void process_make_room(struct process *process);

void process_free(struct process *process);

/* Adds a process with one empty track, such as for a rank that left no spool. All converters must
 * add the same ones. */
struct process *conversion_add_untraced(struct conversion *conversion, uint32_t converter);

/* Sorts the job's processes, stably. */
void conversion_sort(struct conversion *conversion, GCompareFunc compare);
