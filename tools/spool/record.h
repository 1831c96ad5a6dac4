/* A record as read from a spool. Its payload may be anything: the spool may be damaged. */
#pragma once

#include "shim/format.h"

#include <string.h>

struct record {
	unsigned kind;
	uint32_t argument; /* Of a short record. */
	uint64_t ticks;
	const void *payload; /* Aligned to 8 bytes, and valid only during the call. */
	size_t size;         /* Bytes, in whole words. */
};

/* Turns a record of KIND_EXTENDED into what it stands for. */
static inline void record_extend(struct record *record)
{
	const uint64_t *words = record->payload;

	if (kind_is_extended((uint32_t)*words))
		*record = (struct record){ (uint32_t)*words, *words >> 32, record->ticks, words + 1,
					   record->size - sizeof *words };
}

/* The payload as a `type`, or NULL if it is too short for that. */
#define record_as(record, type) \
	((record)->size >= sizeof(type) ? (const type *)(record)->payload : NULL)

/* The text that starts `offset` bytes into the payload, or "" if it does not end there. */
static inline const char *record_text(const struct record *record, size_t offset)
{
	const char *payload = record->payload;

	if (offset >= record->size || !memchr(payload + offset, 0, record->size - offset))
		return "";
	return payload + offset;
}
