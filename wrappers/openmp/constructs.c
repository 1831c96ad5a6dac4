#include "wrappers/openmp/constructs.h"

#include "wrappers/pthread/holds.h"

#define CONSTRUCT(name, role)                                             \
	{                                                                 \
		"!$omp " name, INTERFACE_OPENMP, role, CALL_NAMED_BY_SITE \
	}

const struct call openmp_parallel = CONSTRUCT("parallel", ROLE_PARALLEL);
const struct call openmp_barrier = CONSTRUCT("barrier", ROLE_BARRIER);
const struct call openmp_implicit_barrier = CONSTRUCT("implicit barrier", ROLE_IMPLICIT_BARRIER);
const struct call openmp_loop = CONSTRUCT("for", ROLE_LOOP);
const struct call openmp_sections = CONSTRUCT("sections", ROLE_SECTIONS);
const struct call openmp_ordered = CONSTRUCT("ordered", ROLE_ORDERED);
const struct call openmp_create_task = CONSTRUCT("create task", ROLE_TASK_CREATE);
const struct call openmp_taskloop = CONSTRUCT("taskloop", ROLE_TASK_WAIT);
const struct call openmp_taskwait = CONSTRUCT("taskwait", ROLE_TASK_WAIT);
const struct call openmp_taskgroup = CONSTRUCT("taskgroup", ROLE_TASK_WAIT);
static const struct call task_call = CONSTRUCT("task", ROLE_TASK);
static const struct call critical = CONSTRUCT("critical", ROLE_CRITICAL);
static const struct call critical_block = CONSTRUCT("critical sblock", ROLE_CRITICAL_SBLOCK);

task_t task_create(const void *code)
{
	struct openmp_thread *self = openmp_thread();
	struct stream *stream = self ? openmp_stream() : NULL;
	const struct point *point =
		stream ? point_find(&task_call, code) ?: point_of_call(&task_call, code) : NULL;
	const struct frame *top = frames_top();

	if (!point)
		return 0;
	/* Generation 0 is the implicit task. */
	self->last_generation = self->last_generation % TASK_GENERATION_MASK + 1;

	task_t task = task_make(point->id, top ? top->number : 0, self->last_generation);
	stream_put(stream, EVENT_OPENMP_TASK_CREATE, &task, sizeof task, clock_ticks());
	return task;
}

struct frame *task_begin(task_t task)
{
	struct frame *frame = frames_push(FRAME_TASK);

	if (!frame)
		return NULL;
	frame->task.id = task;
	frame->task.complete = true;
	if (task && (frame->stream = openmp_stream())) {
		uint64_t time = clock_ticks();

		frame->point = task_point(task);
		stream_put(frame->stream, EVENT_OPENMP_TASK_BEGIN, &task, sizeof task, time);
		stream_put_word(frame->stream, EVENT_ENTER, frame->point, time);
	}
	return frame;
}

static struct span span_now(const struct frame *frame)
{
	return (struct span){ .stream = frame->stream,
			      .time = clock_ticks(),
			      .state = frame->stream ? SPAN_RECORDED : SPAN_OFF };
}

void critical_begin(const void *lock, const void *code)
{
	struct frame *frame = frames_enter(FRAME_CRITICAL, &critical, code);

	if (frame) {
		frame->lock = lock;
		frame->code = code;
	}
}

void critical_acquired(void)
{
	const struct frame *frame = frames_find(FRAME_CRITICAL);

	if (!frame)
		return;

	struct span span = span_now(frame);
	hold_begin(&span, EVENT_OPENMP_ACQUIRE, frame->lock, HOLD_EXCLUSIVE, false);
	frames_enter(FRAME_CRITICAL_BLOCK, &critical_block, frame->code);
}

void critical_end(void)
{
	struct frame *frame = frames_find(FRAME_CRITICAL);

	if (!frame)
		return;

	struct span span = span_now(frame);
	if (frame != frames_top())
		frames_close_at(frame + 1, span.time);
	hold_end(&span, EVENT_OPENMP_RELEASE, frame->lock, false);
	frames_close_at(frame, span.time);
}
