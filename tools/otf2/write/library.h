/* The OTF2 library's handles on the archive that is being written.
 *
 * The library searches a handle's list of locations for each new one, which takes time by the
 * square of their number. So each handle writes the files of only a batch of locations. */
#pragma once

#include "tools/base/ranks.h"

#include <otf2/otf2.h>

struct library;

/* For all `ranks` at once. Nothing more is written once `*failure` is set. */
struct library *library_open(const char *draft, const struct ranks *ranks, char *_Atomic *failure);

/* The handle that writes the anchor and the global definitions, in the leading rank. */
OTF2_Archive *library_main(const struct library *library);

/* Any thread may call these two. */
OTF2_EvtWriter *library_open_events(struct library *library, OTF2_LocationRef location);
void library_close_events(struct library *library, OTF2_EvtWriter *writer);

/* For all ranks at once, between the events and the definitions. */
void library_end_events(struct library *library, uint64_t definition_chunk_size);

/* One at a time. */
OTF2_DefWriter *library_open_definitions(struct library *library, OTF2_LocationRef location);
void library_close_definitions(struct library *library, OTF2_DefWriter *writer);

/* For all ranks at once. Writes the anchor. */
void library_close(struct library *library);

/* A handle that was not closed stays in memory: after a failed write, closing would free its buffer
 * twice. */
void library_free(struct library *library);
