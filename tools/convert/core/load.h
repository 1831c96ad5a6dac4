/* The serial first pass: from spools to processes with their tracks and definitions. */
#pragma once

#include "tools/convert/core/model.h"

/* Adds a process to `opened` for each spool. Returns false, having told the user, if any could not
 * be read. */
bool load_headers(struct conversion *conversion, const GPtrArray *paths, GPtrArray *opened);

/* Finds its tracks, and passes its definitions to the catalogue and the translators. Job-wide ones
 * are kept back for the next function, which also takes an outline. */
void load_definitions(struct process *process);
void load_job_definitions(struct process *process);

/* Once its timeline is final: finds its end and the starts of its tracks. */
void load_times(struct process *process);
