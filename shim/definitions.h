/* Records about the process as a whole, which the converter reads before any event. They are
 * written under the process's lock, also while recording is paused, and a ring never drops them. */
#pragma once

#include "shim/api.h"
#include "shim/format.h"

/* Stores `head` and then `tail`, which may be empty, as one payload. Returns that payload in the
 * spool, where it stays mapped and may be updated; or NULL if it could not be stored. */
void *definition_put(unsigned kind, const void *head, size_t head_size, const void *tail,
		     size_t tail_size) SHIM_API(definition_put);

/* Tells the user, in the summary and the report, of something that the trace lacks. */
void definition_note(const char *sentence) SHIM_API(definition_note);
