#include "tools/convert/core/load.h"

#include "tools/base/message.h"
#include "tools/convert/core/catalogue.h"
#include "tools/convert/core/processes.h"
#include "tools/convert/core/translator.h"
#include "tools/spool/damage.h"
#include "tools/spool/reader.h"

bool load_headers(struct conversion *conversion, const GPtrArray *paths, GPtrArray *opened)
{
	bool all_read = true;

	for (guint i = 0; i < paths->len; i++) {
		g_autoptr(GError) error = NULL;
		struct spool *spool = spool_open(paths->pdata[i], &error);

		if (spool) {
			g_ptr_array_add(opened, process_new(conversion, spool));
		} else if (error) {
			message("%s", error->message);
			all_read = false;
		} else if (!conversion->request->is_running) {
			message("%s is empty: its contents are lost, or its process was killed as "
				"it started",
				(char *)paths->pdata[i]);
			all_read = false;
		}
	}
	return all_read;
}

static struct track *add_track(struct process *process, uint32_t stream, enum stream_kind kind)
{
	struct track *track = process->tracks->pdata[0];

	if (kind != STREAM_MAIN || track->stream) {
		track = track_new(
			process, kind == STREAM_MAIN || kind > STREAM_VFORK ? STREAM_THREAD : kind);
		g_ptr_array_add(process->tracks, track);
	}
	track->stream = stream;
	g_hash_table_insert(process->track_of_stream, GUINT_TO_POINTER(stream), track);
	return track;
}

struct loading {
	struct process *process;
	GHashTable *stream_names; /* A stream may be named before its first event defines it. */
};

static void define_core(struct loading *loading, const struct record *record)
{
	struct process *process = loading->process;
	const struct stream_definition *stream = record_as(record, struct stream_definition);
	const struct stream_name_definition *name =
		record_as(record, struct stream_name_definition);

	if (record->kind == DEFINE_STREAM && stream && stream->id &&
	    !process_track(process, stream->id))
		add_track(process, stream->id, stream->kind)->thread_id = stream->thread_id;
	else if (record->kind == DEFINE_STREAM_NAME && name && *record_text(record, sizeof *name))
		g_hash_table_insert(loading->stream_names, GUINT_TO_POINTER(name->id),
				    g_strdup(name->name));
	else
		catalogue_define(process, record);
}

/* Each is kept as a word with its kind and size, and then its payload. */
static void keep_job_wide(struct process *process, const struct record *record)
{
	uint64_t head = (uint64_t)record->kind << 32 | record->size;

	if (!process->job_definitions)
		process->job_definitions = g_array_new(FALSE, FALSE, sizeof head);
	g_array_append_val(process->job_definitions, head);
	g_array_append_vals(process->job_definitions, record->payload, record->size / sizeof head);
}

void load_job_definitions(struct process *process)
{
	g_autoptr(GArray) words = g_steal_pointer(&process->job_definitions);

	for (guint at = 0; words && at < words->len;) {
		const uint64_t *head = &g_array_index(words, uint64_t, at);
		struct record record = { *head >> 32, .payload = head + 1,
					 .size = (uint32_t)*head };
		int i = translator_of_kind(record.kind);

		translators[i]->define(process->conversion->state[i], process, &record);
		at += 1 + record.size / sizeof *head;
	}
}

static void define(const struct record *record, void *data)
{
	struct loading *loading = data;
	struct process *process = loading->process;
	int i = translator_of_kind(record->kind);

	if ((process->header->flags & SPOOL_PLACEHOLDER) && i != TRANSLATOR_process)
		return;
	process->shaping_definitions +=
		i < 0 ? record->kind == DEFINE_STREAM || record->kind == DEFINE_PARTIAL
		      : !translators[i]->only_adds || !translators[i]->only_adds(record->kind);
	if (i < 0)
		define_core(loading, record);
	else if (translators[i]->is_job_wide && translators[i]->is_job_wide(record->kind))
		keep_job_wide(process, record);
	else if (translators[i]->define)
		translators[i]->define(process->conversion->state[i], process, record);
}

static void assign_chunks(struct process *process)
{
	const GArray *chunks = process->spool->chunks;

	for (guint i = 0; i < chunks->len; i++) {
		const struct chunk *chunk = &g_array_index(chunks, struct chunk, i);
		struct track *track = process_track(process, chunk->header.stream);

		if (chunk->header.kind != CHUNK_EVENTS && chunk->header.kind != CHUNK_COUNTERS)
			continue;
		if (!track) {
			if (!process->running)
				spool_mark_damaged(process->spool,
						   "has events of an undefined thread");
			track = add_track(process, chunk->header.stream, STREAM_THREAD);
		}
		g_array_append_val(chunk->header.kind == CHUNK_EVENTS ? track->chunks
								      : track->counters,
				   *chunk);
	}
}

/* Sets the track's start, and returns the time of its last record. */
static OTF2_TimeStamp measure_track(struct track *track, struct spool_reader *reader)
{
	const struct process *process = track->process;
	const struct chunk *chunks = (const struct chunk *)track->chunks->data;
	uint64_t last = 0;
	struct record record;

	track->start = track->first_record = process->start;
	if (!track->chunks->len)
		return process->start;
	spool_reader_load(reader, &chunks[0]);
	if (spool_reader_next(reader, &record))
		track->first_record = MAX(process->start, process_time(process, record.ticks));
	if (track->kind != STREAM_MAIN)
		track->start = track->first_record;
	for (guint i = track->chunks->len; i-- && !last;)
		for (spool_reader_load(reader, &chunks[i]); spool_reader_next(reader, &record);)
			last = MAX(last, record.ticks);
	return MAX(track->start, process_time(process, last));
}

static void measure_tracks(struct process *process)
{
	struct spool_reader reader = spool_reader_open(process->spool);

	for (guint i = 0; i < process->tracks->len; i++) {
		struct track *track = process->tracks->pdata[i];
		OTF2_TimeStamp last = measure_track(track, &reader);

		if (process->running && !process->unseen)
			track->start = MIN(track->start, process->end);
		else
			process->end = MAX(process->end, last);
		if (track->chunks->len &&
		    g_array_index(track->chunks, struct chunk, 0).header.sequence &&
		    (process->header->flags & SPOOL_RING)) {
			process_note(process, "--ring kept only the latest events of its threads");
			process->catalogue->partial |= ~INTERFACE_FUNCTIONS;
		}
	}
	spool_reader_close(&reader);
}

/* The main thread, then in the order of their creation. */
static int compare_tracks(const void *left, const void *right)
{
	const struct track *a = *(struct track *const *)left, *b = *(struct track *const *)right;

	if ((a->kind == STREAM_MAIN) != (b->kind == STREAM_MAIN))
		return a->kind == STREAM_MAIN ? -1 : 1;
	return (a->stream > b->stream) - (a->stream < b->stream);
}

void load_definitions(struct process *process)
{
	const struct convert_request *request = process->conversion->request;
	const struct spool_header *header = process->header;
	g_autoptr(GHashTable) stream_names = g_hash_table_new_full(NULL, NULL, NULL, g_free);

	process->unseen = request->is_running && header->state == SPOOL_RUNNING &&
			  !request->can_see(&header->identity);
	process->running = process->unseen || (request->is_running && request->is_running(header));
	spool_index(process->spool, process->running);
	if (!request->is_running)
		spool_check(process->spool);
	process->end_ticks = header->latest_pairs[header->latest_pair].ticks;
	/* Whatever an event up to this moment refers to is defined by now. */
	if (process->running && !process->unseen)
		process->end_ticks = clock_read(header->clock_kind);
	else if (header->state != SPOOL_RUNNING)
		process->end_ticks = header->end_ticks;

	spool_each_definition(process->spool, define, &(struct loading){ process, stream_names });
	assign_chunks(process);
	g_ptr_array_sort(process->tracks, compare_tracks);
	for (guint i = 0; i < process->tracks->len; i++) {
		struct track *track = process->tracks->pdata[i];

		track->started_by_mpi = g_hash_table_contains(process->catalogue->mpi_streams,
							      GUINT_TO_POINTER(track->stream));
		if (!track->name)
			track->name = g_strdup(
				g_hash_table_lookup(stream_names, GUINT_TO_POINTER(track->stream)));
	}
	catalogue_resolve(process);
}

void load_times(struct process *process)
{
	process->end = MAX(process->start, process_time(process, process->end_ticks));
	measure_tracks(process);
	process->conversion->partial |=
		process->header->lost_events ? UINT32_MAX : process->catalogue->partial;
}
