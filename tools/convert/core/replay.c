#include "tools/convert/core/replay.h"

#include "tools/base/collections.h"
#include "tools/base/progress.h"
#include "tools/convert/core/replay_chunk.h"
#include "tools/convert/core/stack.h"
#include "tools/convert/core/translator.h"
#include "tools/otf2/vocabulary.h"

enum {
	/* A track with fewer is soon converted at the end. */
	LEAST_CHUNKS_AHEAD = 6
};

static void read_counters(struct replay *replay)
{
	struct track *track = replay->track;

	for (guint i = 0; i < track->counters->len; i++) {
		const struct chunk *chunk = &g_array_index(track->counters, struct chunk, i);

		spool_reader_load(&replay->reader, chunk);
		const struct call_counter *counters = (const void *)replay->reader.next;
		size_t count =
			(size_t)(replay->reader.end - replay->reader.next) * 8 / sizeof *counters;

		for (uint32_t j = 0; j < MIN(count, COUNTERS_PER_PAGE); j++) {
			uint32_t counter = (uint32_t)chunk->header.sequence * COUNTERS_PER_PAGE + j;
			struct counted_calls counted = { catalogue_counted_region(track->process,
										  counter),
							 counters[j].entered };

			if (counted.calls && counted.region != OTF2_UNDEFINED_REGION)
				g_array_append_val(track->counted, counted);
		}
	}
}

static void note_whereabouts(struct track *track)
{
	const struct stack *stack = track->stack;
	const struct frame *frame = stack_top(stack);

	if (!stack->depth)
		return;
	track->inside = frame->region;
	track->inside_site = stack->uses[frame->region].last_site;
	while (frame > stack->frames && frame->function_depth == frame[-1].function_depth)
		frame--;
	track->inside_function = frame->region;
}

/* A launcher reaps a process as it dies. A parent in the job may do so much later. */
static bool died_unobserved(const struct process *process)
{
	return process->creator && process->wait_status >= 0 &&
	       process->header->state == SPOOL_RUNNING;
}

static void finish_track(struct replay *replay)
{
	struct track *track = replay->track;
	const struct process *process = track->process;
	bool lived_to_the_end = !replay->ended && track->kind <= STREAM_THREAD;
	bool lacks_end = process->header->stop_error || (process->spool && process->spool->damage);

	track->ended = !lived_to_the_end;
	if (lived_to_the_end && track->type == OTF2_LOCATION_TYPE_CPU_THREAD &&
	    (lacks_end || died_unobserved(process)))
		track_begin_gap(track, lacks_end ? GAP_LOST : GAP_KILLED);
	for (int i = 0; i < TRANSLATOR_COUNT; i++)
		RUN_TRACK_HOOK(track, i, settle_track);
	/* Where recording stopped early, nothing is known of the time after. */
	if (lived_to_the_end && !process->header->stop_error) {
		track->now = MAX(track->now, process->end);
		note_whereabouts(track);
	}
	replay_interrupt(track);
	stack_unwind(track, 0, INFERRED_CUT_OFF);
	for (int i = TRANSLATOR_COUNT; i--;)
		RUN_TRACK_HOOK(track, i, end_track);
}

/* Returns false if the archive has failed. */
static bool begin_track(struct track *track)
{
	struct conversion *conversion = track->process->conversion;

	if (!(track->writer = archive_events_open(conversion->archive, track->location)))
		return false;

	struct replay *replay = track->replay = g_new(struct replay, 1);
	*replay = (struct replay){
		.track = track,
		.jump_targets = g_hash_table_new_full(NULL, NULL, NULL, g_free),
		.max_depth = conversion->request->rules.max_depth ?: UINT32_MAX,
		.plain = !conversion->request->rules.max_depth,
	};
	track->attributes = OTF2_AttributeList_New();
	track->leave_attributes = OTF2_AttributeList_New();
	track->stack = stack_new(conversion);
	track->now = track->start;
	for (int i = 0; i < TRANSLATOR_COUNT; i++)
		RUN_TRACK_HOOK(track, i, begin_track);
	replay->plain &= !track->stack->edge_writer;
	return true;
}

static void close_track(struct track *track)
{
	track->events = archive_events_close(track->process->conversion->archive,
					     g_steal_pointer(&track->writer));
	g_clear_pointer(&track->stack, stack_free);
	OTF2_AttributeList_Delete(track->attributes);
	OTF2_AttributeList_Delete(track->leave_attributes);
	g_hash_table_unref(track->replay->jump_targets);
	g_clear_pointer(&track->replay, g_free);
}

static void open_readers(struct replay *replay)
{
	replay->reader = spool_reader_open(replay->track->process->spool);
	replay->spare_reader = spool_reader_open(replay->track->process->spool);
}

static void close_readers(struct replay *replay)
{
	spool_reader_close(&replay->reader);
	spool_reader_close(&replay->spare_reader);
}

static void replay_track(void *data, void *progress)
{
	struct track *track = data;
	const struct archive *archive = track->process->conversion->archive;

	if (!track->replay && !begin_track(track))
		return;

	struct replay *replay = track->replay;
	open_readers(replay);
	while (replay->next_chunk < track->chunks->len && !archive_failed(archive))
		progress_add(progress, replay_next_chunk(replay)->header.size);
	finish_track(replay);
	read_counters(replay);
	close_readers(replay);
	close_track(track);
}

static uint64_t track_bytes(const struct track *track)
{
	uint64_t bytes = 0;

	for (guint i = track->replay ? track->replay->next_chunk : 0; i < track->chunks->len; i++)
		bytes += g_array_index(track->chunks, struct chunk, i).header.size;
	return bytes;
}

static int longest_first(const void *a, const void *b)
{
	return (int)(*(struct track *const *)b)->chunks->len -
	       (int)(*(struct track *const *)a)->chunks->len;
}

static GPtrArray *list_tracks(struct conversion *conversion)
{
	GPtrArray *tracks = g_ptr_array_new();

	for (guint i = 0; i < conversion->processes->len; i++)
		list_extend(tracks, ((struct process *)conversion->processes->pdata[i])->tracks);
	g_ptr_array_sort(tracks, longest_first);
	return tracks;
}

void replay_tracks(struct conversion *conversion)
{
	g_autoptr(GPtrArray) tracks = list_tracks(conversion);
	uint64_t bytes = 0;

	for (guint i = 0; i < tracks->len; i++)
		bytes += track_bytes(tracks->pdata[i]);

	stack_prepare(conversion);

	struct progress *progress =
		ranks_lead(conversion->ranks) ? progress_start("converting", bytes) : NULL;
	int workers = (int)MIN(ranks_threads(conversion->ranks), tracks->len);
	/* Where no thread can be had, as under a low `ulimit`, this one does the work. */
	GThreadPool *pool =
		workers > 1 ? g_thread_pool_new(replay_track, progress, workers, TRUE, NULL) : NULL;
	bool parallel = pool && g_thread_pool_get_num_threads(pool);

	for (guint i = 0; i < tracks->len; i++) {
		if (parallel)
			g_thread_pool_push(pool, tracks->pdata[i], NULL);
		else
			replay_track(tracks->pdata[i], progress);
	}
	if (pool)
		g_thread_pool_free(pool, FALSE, TRUE);
	progress_finish(progress);
}

/* ---- While the job runs */

static guint count_final_chunks(const struct track *track)
{
	const struct chunk *chunks = (const struct chunk *)track->chunks->data;
	guint count = 0;

	while (count < track->chunks->len && chunks[count].header.sequence == count &&
	       (chunks[count].stored_kind == CHUNK_PACKED ||
		chunks[count].header.filled == chunks[count].header.size))
		count++;
	return count;
}

static void keep_notes_from(struct process *process, guint first)
{
	for (guint i = first; i < process->notes->len; i++) {
		if (!process->notes_of_events)
			process->notes_of_events = g_ptr_array_new_with_free_func(g_free);
		g_ptr_array_add(process->notes_of_events, g_strdup(process->notes->pdata[i]));
	}
}

/* It stops one chunk short, since converting a call may look at the records after it. */
static void replay_track_ahead(struct track *track, guint final_chunks,
			       const _Atomic bool *may_go_on)
{
	struct process *process = track->process;
	struct replay *replay = track->replay;
	guint notes = process->notes->len;

	open_readers(replay);
	while (replay->next_chunk + 1 < final_chunks && *may_go_on &&
	       !archive_failed(process->conversion->archive))
		replay_next_chunk(replay);
	close_readers(replay);
	keep_notes_from(process, notes);
}

void replay_ahead(struct conversion *conversion, unsigned most_tracks,
		  const _Atomic bool *may_go_on)
{
	g_autoptr(GPtrArray) tracks = list_tracks(conversion);
	unsigned begun = 0;

	stack_prepare(conversion);
	for (guint i = 0; i < tracks->len; i++)
		begun += ((const struct track *)tracks->pdata[i])->replay != NULL;
	for (guint i = 0; i < tracks->len; i++) {
		struct track *track = tracks->pdata[i];
		guint final_now = count_final_chunks(track);
		/* What was final before this round began has all its definitions in it. */
		guint final_chunks = MIN(track->final_chunks, final_now);

		track->final_chunks = final_now;
		if (!track->replay && final_chunks >= LEAST_CHUNKS_AHEAD && begun < most_tracks)
			begun += begin_track(track);
		if (track->replay)
			replay_track_ahead(track, final_chunks, may_go_on);
	}
}

void replay_abandon(struct conversion *conversion)
{
	g_autoptr(GPtrArray) tracks = list_tracks(conversion);

	for (guint i = 0; i < tracks->len; i++) {
		struct track *track = tracks->pdata[i];

		if (track->replay) {
			finish_track(track->replay);
			close_track(track);
		}
	}
}
