#include "tools/convert/core/replay_chunk.h"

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

void replay_interrupt(struct track *track)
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

static void replay_records(struct replay *replay)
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
		replay_records(replay);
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

const struct chunk *replay_next_chunk(struct replay *replay)
{
	struct track *track = replay->track;
	struct process *process = track->process;
	const struct chunk *chunk =
		&g_array_index(track->chunks, struct chunk, replay->next_chunk++);

	replay->after_gap = chunk->header.sequence != replay->next_sequence;
	if (replay->after_gap) {
		if (!(process->header->flags & SPOOL_RING))
			spool_mark_damaged(process->spool, "lacks a chunk");
		replay_interrupt(track);
		stack_unwind(track, 0, INFERRED_CUT_OFF);
		track_begin_gap(track, GAP_LOST);
	}
	replay->next_sequence = chunk->header.sequence + 1;
	replay->chunk = chunk;
	spool_reader_load(&replay->reader, chunk);
	if (process->spool->damage)
		replay_up_to_zeros(replay);
	replay_records(replay);
	return chunk;
}
