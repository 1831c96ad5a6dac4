#include "tools/otf2/write/direct.h"

/* The library has no call that gives its place in the buffer, so these mirror the first members of
 * its private structures. They are known for the version below; any other does all the writing. */
#define KNOWN_VERSION (OTF2_VERSION_MAJOR == 3 && OTF2_VERSION_MINOR == 0)

struct library_chunk {
	uint8_t *begin, *end;
	uint64_t first_event, last_event;
};

struct library_buffer {
	void *archive;
	OTF2_EvtWriter *owner;
	uint64_t modes, chunk_size;
	void *file;
	uint64_t file_kind, location;
	OTF2_TimeStamp time;
	uint8_t *for_reading, *next, *more_for_reading[2];
	struct library_chunk *first_chunk, *chunk;
};

struct library_writer {
	void *archive;
	struct library_buffer *buffer;
};

enum {
	/* More than the library asks to be free for such a record, and than direct_put() stores. */
	MARGIN = 32
};

static struct library_buffer *buffer_of(OTF2_EvtWriter *writer)
{
	return ((struct library_writer *)writer)->buffer;
}

static bool is_as_expected(OTF2_EvtWriter *writer, uint64_t events)
{
	const struct library_buffer *buffer = buffer_of(writer);
	const struct library_chunk *chunk = buffer->chunk;
	uint8_t stamp[1 + sizeof buffer->time] = { DIRECT_TIMESTAMP };

	memcpy(stamp + 1, &buffer->time, sizeof buffer->time);
	return buffer->owner == writer && buffer->chunk_size == OTF2_CHUNK_SIZE_MIN && chunk &&
	       chunk == buffer->first_chunk && chunk->end == chunk->begin + buffer->chunk_size &&
	       chunk->last_event == events && buffer->next > chunk->begin &&
	       buffer->next <= chunk->end &&
	       memmem(chunk->begin, (size_t)(buffer->next - chunk->begin), stamp, sizeof stamp);
}

/* The library that is loaded may be another than the headers', so its first records are checked. */
static bool may_bypass(OTF2_EvtWriter *writer)
{
	static _Atomic enum {
		UNCHECKED,
		AS_EXPECTED,
		OTHERWISE
	} layout;
	uint64_t events = 0;

	if (!KNOWN_VERSION || G_BYTE_ORDER != G_LITTLE_ENDIAN)
		return false;
	if (layout == UNCHECKED && !OTF2_EvtWriter_GetNumberOfEvents(writer, &events) && events > 1)
		layout = is_as_expected(writer, events) ? AS_EXPECTED : OTHERWISE;
	return layout == AS_EXPECTED;
}

struct direct_run direct_begin(OTF2_EvtWriter *writer)
{
	if (!may_bypass(writer))
		return (struct direct_run){ writer };

	const struct library_buffer *buffer = buffer_of(writer);
	/* At time 0, the library gives every record a timestamp. */
	return (struct direct_run){ writer, buffer->next,
				    buffer->time ? buffer->chunk->end - MARGIN : buffer->next,
				    buffer->time };
}

void direct_end(struct direct_run run)
{
	if (!run.events)
		return;

	struct library_buffer *buffer = buffer_of(run.writer);
	buffer->next = run.next;
	buffer->time = run.time;
	buffer->chunk->last_event += run.events;
}

struct direct_run direct_put_slowly(struct direct_run run, enum direct_record record,
				    OTF2_TimeStamp time, OTF2_RegionRef region)
{
	direct_end(run);
	if (record == DIRECT_ENTER)
		OTF2_EvtWriter_Enter(run.writer, NULL, time, region);
	else
		OTF2_EvtWriter_Leave(run.writer, NULL, time, region);
	return direct_begin(run.writer);
}
