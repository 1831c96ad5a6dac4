/* libgomp's tasks. A task runs through a trampoline, and carries its identity in an envelope that
 * stands in front of its data. */
#include "wrappers/openmp/constructs.h"
#include "wrappers/openmp/gomp.h"

#include <alloca.h>

typedef void copy_function(void *to, void *from);

enum {
	FLAG_REDUCTION = 1 << 12,
	FLAG_DETACH = 1 << 13,
	MOST_ON_STACK = 4096,
};

struct envelope {
	/* libgomp uses the first words of a task's data: it stores a detached task's event in one
	 * or a taskloop's bounds in two, and reads a taskloop's reductions from the third. */
	word shared[3];
	body_function *body;
	copy_function *copy;
	void *data;          /* The creator's, while the task is created. */
	size_t size, offset; /* Of the data that follows the envelope. */
	task_t task;         /* 0 in a taskloop, whose tasks all share one envelope. */
	bool detached, in_loop;
};

static void run_task(void *data)
{
	struct envelope *envelope = data;
	void *contents = (char *)data + envelope->offset;

	if (envelope->in_loop)
		memcpy(contents, envelope->shared, 2 * sizeof(word));
	else if (envelope->detached && !envelope->copy && envelope->size)
		memcpy(contents, envelope->shared, sizeof(word));

	struct frame *frame =
		task_begin(envelope->in_loop ? task_create(envelope->body) : envelope->task);
	if (frame)
		frame->code = envelope->body;
	envelope->body(contents);
	frames_leave(FRAME_TASK);
}

static void copy_task(void *to, void *from)
{
	const struct envelope *envelope = from;
	void *contents = (char *)to + envelope->offset;

	*(struct envelope *)to = *envelope;
	if (envelope->detached && envelope->data)
		memcpy(envelope->data, envelope->shared, sizeof(word));
	if (envelope->copy)
		envelope->copy(contents, envelope->data);
	else if (envelope->data)
		memcpy(contents, envelope->data, envelope->size);
}

/* The arguments that GOMP_task() and GOMP_taskloop() begin with, then the others. */
struct request {
	body_function *body;
	void *data;
	copy_function *copy;
	size_t size, alignment;
	word rest[6];
};

typedef void create_function(body_function *body, void *data, copy_function *copy, size_t size,
			     size_t alignment WORDS_6);

static size_t round_up(size_t size, size_t alignment)
{
	return (size + alignment - 1) & -alignment;
}

/* A copy function is passed only where the program had one, or the data is large: libgomp runs such
 * a task even after a cancellation. */
static void submit(create_function *create, const struct request *request, struct envelope envelope)
{
	size_t alignment = request->alignment > sizeof(word) ? request->alignment : sizeof(word);
	size_t offset = round_up(sizeof envelope, alignment), size = offset + request->size;
	bool copied_later = request->copy || size + alignment > MOST_ON_STACK;
	const word *rest = request->rest;
	void *packed = &envelope;

	envelope.body = request->body;
	envelope.copy = request->copy;
	envelope.data = request->data;
	envelope.size = request->size;
	envelope.offset = offset;
	if (!copied_later) {
		packed = (void *)round_up((uintptr_t)alloca(size + alignment), alignment);
		*(struct envelope *)packed = envelope;
		if (request->size)
			memcpy((char *)packed + offset, request->data, request->size);
	}
	create(run_task, packed, copied_later ? copy_task : NULL, size, alignment, rest[0], rest[1],
	       rest[2], rest[3], rest[4], rest[5]);
}

static __attribute__((noinline)) void create_task(create_function *create, struct request request)
{
	frames_enter(FRAME_WORK, &openmp_create_task, request.body);
	submit(create, &request,
	       (struct envelope){ .task = task_create(request.body),
				  .detached = request.rest[1] & FLAG_DETACH });
	frames_leave(FRAME_WORK);
}

static __attribute__((noinline)) void create_loop(create_function *create, struct request request)
{
	struct envelope envelope = { .in_loop = true };

	if (request.rest[0] & FLAG_REDUCTION)
		memcpy(envelope.shared, request.data, sizeof envelope.shared);
	frames_enter(FRAME_WAIT, &openmp_taskloop, request.body);
	submit(create, &request, envelope);
	frames_leave(FRAME_WAIT);
}

#define LIST_5 a, b, c, d, e
#define LIST_6 LIST_5, f

#define WRAP_CREATE(name, words, create)                                                       \
	ENTRY_POINT(void, name,                                                                \
		    (body_function * body, void *data, copy_function *copy, size_t size,       \
		     size_t alignment WORDS_##words))                                          \
	{                                                                                      \
		struct route route = runtime_route(BODY_SITE(body));                           \
                                                                                               \
		if (gomp_records(&route) && openmp_thread())                                   \
			create(route.function,                                                 \
			       (struct request){                                               \
				       body, data, copy, size, alignment, { LIST_##words } }); \
		else                                                                           \
			ROUTED(route, name)(body, data, copy, size, alignment PASS_##words);   \
	}

WRAP_CREATE(GOMP_task, 5, create_task)
WRAP_CREATE(GOMP_taskloop, 6, create_loop)
WRAP_CREATE(GOMP_taskloop_ull, 6, create_loop)
