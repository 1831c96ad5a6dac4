/* Reads a process's MPI events on their own, for what one track's conversion must know of others.
 */
#include "tools/convert/interfaces/mpi/state.h"
#include "tools/spool/reader.h"

void mpi_scan(const struct process *process,
	      void (*visit)(void *data, uint32_t stream, const struct record *record), void *data)
{
	const GArray *chunks = process->spool->chunks;
	struct spool_reader reader = spool_reader_open(process->spool);
	uint32_t stream = 0, void_events = 0;

	for (guint i = 0; i < chunks->len; i++) {
		const struct chunk *chunk = &g_array_index(chunks, struct chunk, i);

		if (chunk->header.kind != CHUNK_EVENTS)
			continue;
		if (chunk->header.stream != stream)
			void_events = 0;
		stream = chunk->header.stream;
		spool_reader_load(&reader, chunk);
		for (struct record record; spool_reader_next(&reader, &record);) {
			unsigned number = record.kind & ~KIND_LONG;

			if (number >= KINDS_MPI && number < KINDS_MPI_END &&
			    !mpi_skip_void(&void_events, &record))
				visit(data, stream, &record);
		}
	}
	spool_reader_close(&reader);
}

bool mpi_lacks_events(const struct process *process)
{
	const struct spool *spool = process->spool;
	const struct chunk *chunks = (const struct chunk *)spool->chunks->data;

	for (guint i = 0; i < spool->chunks->len; i++) {
		const struct chunk_header *own = &chunks[i].header, *last = &chunks[i - !!i].header;
		bool goes_on = i && last->kind == own->kind && last->stream == own->stream;

		if (own->kind == CHUNK_EVENTS &&
		    own->sequence != (goes_on ? last->sequence + 1 : 0))
			return true;
	}
	return spool->header->lost_events && !spool->header->stop_error;
}
