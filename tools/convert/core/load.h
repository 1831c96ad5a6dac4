/* The serial first pass: from spools to processes with their tracks and definitions. */
#pragma once

#include "tools/convert/core/model.h"

/* Adds a process or a placeholder for each spool. Returns false, having told the user, if any could
 * not be read. */
bool load_headers(struct conversion *conversion, const GPtrArray *paths);

/* Passes its definitions to the catalogue and the translators, and finds its tracks and its end. */
void load_process(struct process *process);
