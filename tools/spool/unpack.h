/* Unpacks a chunk: see shim/format/packing.h. */
#pragma once

#include "shim/format/packing.h"

#include <stdbool.h>

/* Whether `size` bytes that were read of a packed chunk have a header that makes sense. */
bool unpack_is_sound(const struct packed_header *packed, size_t size);

/* Fills `words` with the chunk's unpacked_size bytes. Returns false if it is damaged: the words
 * that are lost are then zeros. */
bool unpack_chunk(uint64_t *words, const struct packed_header *packed, size_t size);
