#include "shim/buffers.h"

#include "shim/chunk.h"
#include "shim/job.h"
#include "shim/memory.h"
#include "shim/pack.h"
#include "shim/spool.h"

static void leave_area(struct buffers *buffers)
{
	if (buffers->area)
		memory_unmap(buffers->area, buffers->area_size);
	buffers->area = NULL;
	buffers->area_size = buffers->area_used = 0;
}

/* The rest of the area is first made a chunk that readers skip, in case a kill comes halfway. */
static bool pack_in_area(struct buffers *buffers, const struct chunk_header *buffer)
{
	if (buffers->area_used == buffers->area_size)
		return false;

	struct packed_header *packed = (struct packed_header *)(buffers->area + buffers->area_used);
	spool_publish(&packed->chunk, (struct chunk_header){ .kind = CHUNK_DROPPED },
		      buffers->area_size - buffers->area_used);

	bool fits = pack_buffer(packed, buffer, spool_page_size());
	buffers->area_used += packed->chunk.size;
	return fits;
}

/* Returns whether the buffer's events are now in a packed chunk too. */
static bool pack(struct buffers *buffers, const struct chunk_header *buffer)
{
	if (pack_in_area(buffers, buffer))
		return true;
	leave_area(buffers);
	buffers->area = spool_take_area(packing_bound(buffer->size), &buffers->area_size);
	buffers->paid += buffers->area_size;
	return pack_in_area(buffers, buffer);
}

/* The size limit is to leave room for the archive, so it counts events as they were before packing.
 */
static bool pay_for(struct buffers *buffers, const struct chunk_header *buffer)
{
	if (buffers->paid < buffer->size)
		return job_take_bytes(buffer->size);
	buffers->paid -= buffer->size;
	return true;
}

/* Readers ignore it while it is dropped, and one that finds another header looks for the packed. */
static void reuse(struct chunk_header *buffer, struct chunk_header header)
{
	__atomic_store_n(&buffer->kind, CHUNK_DROPPED, __ATOMIC_RELEASE);
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	memset(buffer + 1, 0, buffer->size - sizeof *buffer);
	buffer->sequence = header.sequence;
	buffer->epoch = header.epoch;
	buffer->filled = 0;
	__atomic_store_n(&buffer->kind, CHUNK_BUFFER, __ATOMIC_RELEASE);
}

struct chunk_header *buffers_exchange(struct buffers *buffers, struct announcement *announcement,
				      struct chunk_header *filled, bool settled,
				      struct chunk_header header, size_t least)
{
	struct chunk_header *older = buffers->full;
	bool older_settled = older && (buffers->settled || chunk_count_records(older).settled);

	buffers->full = filled;
	buffers->settled = settled;
	if (older_settled && older->size >= least && !announcement_is_in(announcement, older) &&
	    !spool_has_stopped() && pay_for(buffers, older) && pack(buffers, older)) {
		announcement_release_kept(announcement);
		reuse(older, header);
		return older;
	}

	/* It stays in the spool as it is. */
	if (older_settled)
		announcement_release_chunk(announcement, older);
	else if (older)
		spool_rest(older);
	header.kind = least <= BUFFER_SIZE && !spool_is_frugal() ? CHUNK_BUFFER : CHUNK_EVENTS;
	header.size = BUFFER_SIZE;
	return spool_take(header, least);
}

void buffers_close(struct buffers *buffers)
{
	if (buffers->full)
		spool_release(buffers->full);
	leave_area(buffers);
}
