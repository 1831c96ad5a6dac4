/* Each thread's stack of open constructs. A construct begins in one call or callback and ends in
 * another, so its span cannot live on the C stack. Only the owning thread calls in. */
#pragma once

#include "shim/format/openmp.h"
#include "shim/shim.h"

enum frame_kind {
	FRAME_TEAM,
	FRAME_TASK,
	FRAME_WAIT, /* The runtime's own locks and sleeps are not recorded directly inside it. */
	FRAME_WORK,
	FRAME_CRITICAL,
	FRAME_CRITICAL_BLOCK,
};

struct frame {
	enum frame_kind kind;
	uint32_t point;
	struct stream *stream; /* NULL if it is not recorded. */
	struct mute mute;      /* As it was before. */
	const void *code;      /* Of the innermost team's or task's body. */
	uint32_t number;       /* The thread's, in the innermost team. */
	union {
		struct {
			struct stream *stream; /* NULL if the team has no records. */
			const struct seat_definition *seat;
			uint64_t fork;
		} team;
		struct {
			task_t id;
			const void *resumes;
			bool complete;
		} task;
		const void *lock;
	};
};

/* A thread that ends leaves this to a later one. */
struct openmp_thread {
	struct frame *frames;
	size_t depth, capacity;
	uint32_t team_depth;
	uint32_t last_generation;
	uint64_t last_fork;
	struct roster *rosters;
	struct fork *open_forks, *spare_forks;
	struct openmp_thread *next_spare;
};

extern SHIM_THREAD_LOCAL struct openmp_thread *openmp_self;

struct openmp_thread *openmp_thread_make(void);

/* The calling thread's, or NULL if this process does not record OpenMP. */
SHIM_INLINE struct openmp_thread *openmp_thread(void)
{
	return likely(openmp_self) ? openmp_self : openmp_thread_make();
}

/* The stream for a record that has no span, or NULL while nothing is recorded. */
struct stream *openmp_stream(void);

/* Frames move: a pointer to one is valid until the next is pushed. These may give NULL. */
struct frame *frames_top(void);
/* The innermost of `kind`. Only FRAME_TEAM is looked for beyond the current task or team. */
struct frame *frames_find(enum frame_kind kind);
/* A frame that has no region as yet. */
struct frame *frames_push(enum frame_kind kind);
/* A frame, in the region of `call` at `code`. */
struct frame *frames_enter(enum frame_kind kind, const struct call *call, const void *code);
void frame_enter(struct frame *frame, const struct call *call, const void *code);

/* Closes `frame`, which may be NULL, and those inside it. */
void frames_close(struct frame *frame);
void frames_close_at(struct frame *frame, uint64_t time);

static inline void frames_leave(enum frame_kind kind)
{
	frames_close(frames_find(kind));
}

/* Closes the team that a worker was last in, at the time when its master saw it end. */
void frames_catch_up(void);
