#include "tools/convert/core/replay.h"

#include "tools/base/collections.h"
#include "tools/base/progress.h"
#include "tools/convert/core/stack.h"
#include "tools/convert/core/translator.h"
#include "tools/otf2/vocabulary.h"
#include "tools/otf2/write/direct.h"
#include "tools/spool/reader.h"
#include "tools/spool/zeros.h"

struct jump_target {
	size_t depth;
	uint64_t serial;
};

struct replay {
	struct track *track;
	struct spool_reader reader, spare_reader;
	const struct chunk *chunk; /* That `reader` is in. */
	GHashTable *jump_targets;  /* By the address of the jmp_buf. */
	uint32_t max_depth;
	bool plain;     /* Nothing rules out replay_plain_calls(). */
	bool after_gap; /* The calls that are open are not known. */
	bool ended;
};

#define RUN_TRACK_HOOK(track, i, hook)                                                       \
	do {                                                                                 \
		if (translators[i]->hook)                                                    \
			translators[i]->hook((track)->process->conversion->state[i], track); \
	} while (0)

static inline void enter(struct replay *replay, const struct point_entry *point)
{
	struct track *track = replay->track;

	if (G_UNLIKELY(point->caller) && stack_top(track->stack)->host != point->caller &&
	    !stack_top(track->stack)->excess)
		stack_return_to(track, point->caller);

	struct frame *top = stack_top(track->stack);
	if (G_UNLIKELY(point->excluded))
		top->in_hidden_call |= !point->function;
	else if (G_UNLIKELY(top->function_depth == replay->max_depth) && point->function)
		top->excess++;
	else
		stack_push(track, point);
}

static void enter_call(struct replay *replay, struct point_entry call)
{
	const GArray *chunks = replay->track->chunks;
	struct lookahead ahead = { replay->reader, replay->chunk,
				   &g_array_index(chunks, struct chunk, chunks->len - 1),
				   &replay->spare_reader };

	replay->track->before_call(replay->track, &call, &ahead);
	enter(replay, &call);
}

static inline void leave(struct track *track, const struct point_entry *point)
{
	struct frame *top = stack_top(track->stack);

	if (G_UNLIKELY(point->excluded))
		top->in_hidden_call &= point->function;
	else if (G_UNLIKELY(top->excess) && point->function)
		top->excess--;
	else if (G_LIKELY(top->region == point->region && point->function))
		stack_pop(track, NULL);
	else
		track_leave(track, point->region);
}

static void interrupt(struct track *track)
{
	for (int i = 0; i < TRANSLATOR_COUNT; i++)
		RUN_TRACK_HOOK(track, i, interrupt_track);
}

static void note_jump_target(struct replay *replay, uint64_t buffer)
{
	const struct stack *stack = replay->track->stack;
	struct jump_target *target =
		g_hash_table_lookup(replay->jump_targets, GSIZE_TO_POINTER(buffer));

	if (!target)
		g_hash_table_insert(replay->jump_targets, GSIZE_TO_POINTER(buffer),
				    target = g_new(struct jump_target, 1));
	*target = (struct jump_target){ stack->depth, stack_top(stack)->serial };
}

static void jump(struct replay *replay, uint64_t buffer)
{
	const struct jump_target *target =
		g_hash_table_lookup(replay->jump_targets, GSIZE_TO_POINTER(buffer));

	if (target && track_frame_serial(replay->track, target->depth) == target->serial)
		track_unwind(replay->track, target->depth);
}

static void reopen_calls(struct replay *replay, const struct record *record)
{
	const uint32_t *ids = record->payload;

	for (size_t i = 0; i < record->size / sizeof *ids && ids[i]; i++) {
		const struct point_entry *point =
			catalogue_point(replay->track->process->catalogue, ids[i]);

		if (point)
			enter(replay, point);
	}
}

static void core_event(struct replay *replay, const struct record *record)
{
	struct track *track = replay->track;
	const uint64_t *buffer = record_as(record, uint64_t);

	if (record->kind == EVENT_PAUSED)
		OTF2_EvtWriter_MeasurementOnOff(track->writer, NULL, track->now,
						record->argument ? OTF2_MEASUREMENT_OFF
								 : OTF2_MEASUREMENT_ON);
	else if (record->kind == EVENT_JUMP_SET && buffer)
		note_jump_target(replay, *buffer);
	else if (record->kind == EVENT_JUMP && buffer)
		jump(replay, *buffer);
	else if (record->kind == EVENT_STACK && replay->after_gap)
		reopen_calls(replay, record);
	if (record->kind == EVENT_ENDED) {
		track_unwind(track, 0);
		replay->ended = true;
	}
}

static void other_event(struct replay *replay, const struct record *record)
{
	struct track *track = replay->track;
	unsigned number = record->kind & ~KIND_LONG;

	if (number < KINDS_CORE_END) {
		core_event(replay, record);
		return;
	}

	int i = translator_of_kind(record->kind);
	if (i >= 0 && translators[i]->event && !stack_top(track->stack)->in_hidden_call)
		translators[i]->event(track->process->conversion->state[i], track, record);
}

/* Most of a large trace is functions that are entered and left in order, with nothing to mend or
 * attach. This does what enter() and leave() would for a run of those, with the state in registers,
 * and stops at the first record that needs more. */
static void replay_plain_calls(struct replay *replay)
{
	struct track *track = replay->track;
	struct stack *stack = track->stack;
	const struct process *process = track->process;
	const struct timeline timeline = process->timeline;
	const struct point_entry *points = (const void *)process->catalogue->points->data;
	const uint32_t point_count = process->catalogue->points->len;
	const uint64_t *next = replay->reader.next, *end = replay->reader.end;
	const uint64_t epoch = replay->reader.epoch, latest = process->end;
	struct frame *top = stack_top(stack), *last_frame = stack->frames + stack->capacity - 1;
	struct direct_run run = direct_begin(track->writer);
	OTF2_TimeStamp now = track->now;

	for (; next < end; next++) {
		uint64_t word = *next;
		OTF2_TimeStamp time = timeline_time(&timeline, epoch | (uint32_t)word);

		if (word_argument(word) >= point_count || time > latest)
			break;

		const struct point_entry *point = &points[word_argument(word)];
		OTF2_RegionRef region = point->region;
		if (!point->function || point->excluded || region >= stack->use_count)
			break;

		struct region_use *use = &stack->uses[region];
		if (word_kind(word) == EVENT_LEAVE && top->region == region &&
		    !top->unfinished.complete) {
			top--;
			use->open--;
			direct_put(&run, DIRECT_LEAVE, now = MAX(now, time), region);
		} else if (word_kind(word) == EVENT_ENTER && top < last_frame &&
			   use->last_site == point->site &&
			   (!point->caller || point->caller == top->host)) {
			frame_open(stack, ++top, point);
			use->open++;
			direct_put(&run, DIRECT_ENTER, now = MAX(now, time), region);
		} else {
			break;
		}
	}
	direct_end(run);
	replay->reader.next = next;
	stack->depth = (size_t)(top - stack->frames);
	track->now = now;
}

static void show_to_watcher(struct track *track, struct record record)
{
	const struct point_entry *point =
		record.kind == EVENT_LEAVE
			? catalogue_point(track->process->catalogue, record.argument)
			: NULL;
	bool returns = point && point->function && !point->excluded;

	track->watch(track, &record, returns ? point->region : OTF2_UNDEFINED_REGION);
}

static void replay_chunk(struct replay *replay)
{
	struct track *track = replay->track;
	const struct process *process = track->process;

	for (struct record record; spool_reader_next(&replay->reader, &record);) {
		OTF2_TimeStamp time = process_time(process, record.ticks);

		if (G_UNLIKELY(time > process->end)) {
			if (process->running)
				return;
			time = process->end;
		}
		if (G_UNLIKELY(track->merge))
			track->merge(track, time);
		/* A signal handler's records may stand before that of the event that it
		 * interrupted. */
		track->now = MAX(track->now, time);
		if (G_UNLIKELY(track->in_gap))
			track_end_gap(track);
		if (G_UNLIKELY(track->watch))
			show_to_watcher(track, record);
		if (record.kind != EVENT_ENTER && record.kind != EVENT_LEAVE) {
			other_event(replay, &record);
			continue;
		}

		const struct point_entry *point =
			catalogue_point(process->catalogue, record.argument);
		if (G_UNLIKELY(!point)) {
			if (!process->running)
				spool_mark_damaged(process->spool,
						   "has events of undefined regions");
			continue;
		}
		if (record.kind == EVENT_LEAVE)
			leave(track, point);
		else if (point->function || point->excluded || !track->before_call)
			enter(replay, point);
		else
			enter_call(replay, *point);
		if (point->function && replay->plain && !track->watch && !track->merge)
			replay_plain_calls(replay);
	}
}

/* Replays what lies before each run of lost words. A wrapped call that is open there has most
 * likely lost its leave. */
static void replay_up_to_zeros(struct replay *replay)
{
	struct track *track = replay->track;
	struct spool_reader *reader = &replay->reader;
	const uint64_t *first = reader->next, *end = reader->end;
	size_t filled = reader->filled;

	for (const uint64_t *lost;
	     reader->next < end &&
	     (lost = zeros_find(reader->next, (size_t)(end - reader->next),
				filled - MIN(filled, (size_t)(reader->next - first))));) {
		const struct frame *top;

		reader->end = lost;
		replay_chunk(replay);
		top = stack_top(track->stack);
		if (track->stack->depth && top->function_depth == top[-1].function_depth)
			track_cut_off(track, track->stack->depth - 1);
		track_begin_gap(track, GAP_LOST);
		for (reader->next = lost + 1; reader->next < end && !*reader->next;)
			reader->next++;
		reader->next = MIN(reader->next, end);
		reader->end = end;
	}
}

static void replay_chunks(struct replay *replay, struct progress *progress)
{
	struct track *track = replay->track;
	struct process *process = track->process;
	uint64_t expected = 0;

	for (guint i = 0; i < track->chunks->len && !archive_failed(process->conversion->archive);
	     i++) {
		const struct chunk *chunk = &g_array_index(track->chunks, struct chunk, i);

		replay->after_gap = chunk->header.sequence != expected;
		if (replay->after_gap) {
			if (!(process->header->flags & SPOOL_RING))
				spool_mark_damaged(process->spool, "lacks a chunk");
			interrupt(track);
			stack_unwind(track, 0, INFERRED_CUT_OFF);
			track_begin_gap(track, GAP_LOST);
		}
		expected = chunk->header.sequence + 1;
		replay->chunk = chunk;
		spool_reader_load(&replay->reader, chunk);
		if (process->spool->damage)
			replay_up_to_zeros(replay);
		replay_chunk(replay);
		progress_add(progress, chunk->header.size);
	}
}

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
	interrupt(track);
	stack_unwind(track, 0, INFERRED_CUT_OFF);
	for (int i = TRANSLATOR_COUNT; i--;)
		RUN_TRACK_HOOK(track, i, end_track);
}

static void replay_track(void *data, void *progress)
{
	struct track *track = data;
	struct conversion *conversion = track->process->conversion;

	if (!(track->writer = archive_events_open(conversion->archive, track->location)))
		return;

	struct replay replay = {
		.track = track,
		.reader = spool_reader_open(track->process->spool),
		.spare_reader = spool_reader_open(track->process->spool),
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
	replay.plain &= !track->stack->edge_writer;
	replay_chunks(&replay, progress);
	finish_track(&replay);
	read_counters(&replay);

	track->events = archive_events_close(conversion->archive, g_steal_pointer(&track->writer));
	g_clear_pointer(&track->stack, stack_free);
	OTF2_AttributeList_Delete(track->attributes);
	OTF2_AttributeList_Delete(track->leave_attributes);
	g_hash_table_unref(replay.jump_targets);
	spool_reader_close(&replay.reader);
	spool_reader_close(&replay.spare_reader);
}

static uint64_t track_bytes(const struct track *track)
{
	uint64_t bytes = 0;

	for (guint i = 0; i < track->chunks->len; i++)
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
