#include "shim/announcement.h"

#include "shim/spool.h"

#include <string.h>

void announcement_amend(struct announcement *announcement, uint32_t number, size_t offset,
			const void *bytes, size_t size)
{
	announcement->being_amended = true;
	signal_fence();

	uint64_t *record = announcement->record;
	if (record && word_kind(*record) == KIND_EXTENDED)
		offset += sizeof *record;
	if (record && announcement->number == number &&
	    offset + size <= 8 * (size_t)word_argument(*record))
		memcpy((char *)(record + 1) + offset, bytes, size);
	signal_fence();
	announcement->being_amended = false;
}

bool announcement_is_in(const struct announcement *announcement, const struct chunk_header *chunk)
{
	return (uintptr_t)announcement->record - (uintptr_t)chunk < chunk->size;
}

/* A consumer takes a chunk that is marked full to be final. */
static void release(struct chunk_header *chunk)
{
	__atomic_store_n(&chunk->filled, chunk->size, __ATOMIC_RELEASE);
	spool_release(chunk);
}

void announcement_release_kept(struct announcement *announcement)
{
	if (announcement->kept_chunk && !announcement_is_in(announcement, announcement->kept_chunk))
		announcement_close(announcement);
}

void announcement_release_chunk(struct announcement *announcement, struct chunk_header *chunk)
{
	announcement_release_kept(announcement);
	if (announcement_is_in(announcement, chunk)) {
		announcement->kept_chunk = chunk;
		spool_rest(chunk);
	} else {
		release(chunk);
	}
}

bool announcement_leave_chunk(struct announcement *announcement, const struct chunk_header *chunk)
{
	if (!announcement_is_in(announcement, chunk))
		return true;
	announcement->record = NULL;
	return !announcement->being_amended;
}

void announcement_close(struct announcement *announcement)
{
	if (announcement->kept_chunk)
		release(announcement->kept_chunk);
	announcement->kept_chunk = NULL;
}
