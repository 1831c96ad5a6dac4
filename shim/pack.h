/* Packs a full buffer: see format/packing.h. */
#pragma once

#include "shim/format/packing.h"

/* Fills a chunk that is CHUNK_DROPPED, shrinks it to whole `unit`s and makes it CHUNK_PACKED.
 * Returns false if it is too small, which one of packing_bound() bytes never is. */
bool pack_buffer(struct packed_header *packed, const struct chunk_header *buffer, size_t unit);
