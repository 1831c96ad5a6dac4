#include "wrappers/openmp/frames.h"

enum {
	FIRST_CAPACITY = 48,
	RUNTIME_INTERNALS = INTERFACE_PTHREAD | INTERFACE_WAIT,
};

SHIM_THREAD_LOCAL struct openmp_thread *openmp_self;

static struct openmp_thread *spare_threads;

static void forget_threads(void)
{
	openmp_self = spare_threads = NULL;
}
SHIM_HOOK(HOOK_PROCESS_START, forget_threads);

struct openmp_thread *openmp_thread_make(void)
{
	if (process_mode() != PROCESS_TRACED || !(settings.interfaces & INTERFACE_OPENMP))
		return NULL;

	process_lock();
	if ((openmp_self = spare_threads))
		spare_threads = openmp_self->next_spare;
	else
		openmp_self = arena_take(sizeof *openmp_self);
	process_unlock();
	return openmp_self;
}

static void end_thread(void)
{
	struct openmp_thread *self = openmp_self;

	if (!self)
		return;
	frames_catch_up();
	openmp_self = NULL;
	if (self->open_forks)
		return;
	process_lock();
	self->next_spare = spare_threads;
	spare_threads = self;
	process_unlock();
}
SHIM_HOOK(HOOK_THREAD_END, end_thread);

struct stream *openmp_stream(void)
{
	return recording_paused() || span_muted(INTERFACE_OPENMP) ? NULL : gate_pass();
}

struct frame *frames_top(void)
{
	struct openmp_thread *self = openmp_self;

	return self && self->depth ? &self->frames[self->depth - 1] : NULL;
}

struct frame *frames_find(enum frame_kind kind)
{
	struct openmp_thread *self = openmp_self;

	for (size_t depth = self ? self->depth : 0; depth--;) {
		struct frame *frame = &self->frames[depth];

		if (frame->kind == kind)
			return frame;
		if (frame->kind <= FRAME_TASK && kind != FRAME_TEAM)
			break;
	}
	return NULL;
}

static bool grow(struct openmp_thread *self)
{
	size_t capacity = self->capacity ? 2 * self->capacity : FIRST_CAPACITY;
	struct frame *frames = memory_map(capacity * sizeof *frames);

	if (!frames)
		return false;
	if (self->frames)
		memcpy(frames, self->frames, self->depth * sizeof *frames);
	memory_unmap(self->frames, self->capacity * sizeof *frames);
	self->frames = frames;
	self->capacity = capacity;
	return true;
}

struct frame *frames_push(enum frame_kind kind)
{
	struct openmp_thread *self = openmp_thread();

	if (!self || ((!self->frames || self->depth == self->capacity) && !grow(self)))
		return NULL;

	const struct frame *outer = self->depth ? &self->frames[self->depth - 1] : NULL;
	struct frame *frame = &self->frames[self->depth++];

	*frame = (struct frame){ .kind = kind,
				 .mute = { this_thread.muted, this_thread.muted_below },
				 .code = outer ? outer->code : NULL,
				 .number = outer ? outer->number : 0 };
	if (kind == FRAME_WAIT)
		span_mute_at(RUNTIME_INTERNALS, UINTPTR_MAX);
	else if (outer && outer->kind == FRAME_WAIT)
		span_unmute(outer->mute);
	self->team_depth += kind == FRAME_TEAM;
	return frame;
}

void frame_enter(struct frame *frame, const struct call *call, const void *code)
{
	struct span span;

	if (span_enter(&span, call, code)) {
		frame->stream = span.stream;
		frame->point = span.point->id;
	}
}

struct frame *frames_enter(enum frame_kind kind, const struct call *call, const void *code)
{
	struct frame *frame = frames_push(kind);

	if (frame)
		frame_enter(frame, call, code);
	return frame;
}

void frames_close_at(struct frame *outermost, uint64_t time)
{
	struct openmp_thread *self = openmp_self;

	for (const struct frame *frame = NULL; outermost && frame != outermost;) {
		frame = &self->frames[--self->depth];
		if (frame->stream)
			stream_put_word(frame->stream, EVENT_LEAVE, frame->point, time);
		if (frame->kind == FRAME_TASK && frame->stream)
			stream_put_word(frame->stream, EVENT_OPENMP_TASK_END, frame->task.complete,
					time);
		if (frame->kind == FRAME_TEAM && frame->team.stream)
			stream_put_word(frame->team.stream, EVENT_OPENMP_TEAM_END, 0, time);
		self->team_depth -= frame->kind == FRAME_TEAM;
		span_unmute(frame->mute);
	}
}

void frames_close(struct frame *frame)
{
	if (frame)
		frames_close_at(frame, clock_ticks());
}

void frames_catch_up(void)
{
	if (!frames_top())
		return;

	struct frame *first = openmp_self->frames;
	const struct seat_definition *seat = first->kind == FRAME_TEAM ? first->team.seat : NULL;

	if (seat && __atomic_load_n(&seat->ended_fork, __ATOMIC_ACQUIRE) == first->team.fork)
		frames_close_at(first, seat->ended_ticks);
	else
		frames_close(first);
}
