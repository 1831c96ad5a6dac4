/* Metrics as counter tracks. A process's metric, such as an annotated counter, has one in each
 * process, whichever threads set it. Any other metric has one for each location that recorded it.
 */
#pragma once

#include "tools/export/canvas.h"

struct counters;

struct counters *counters_new(struct canvas *canvas);
void counters_free(struct counters *counters);

void counters_add(struct counters *counters, const struct event *event);
