/* Records of OpenMP teams, tasks and locks.
 *
 * A thread that starts a team does not know who will be in it, and the first member to arrive does
 * not know the others. So a team is named by a roster, which stands for one master's teams of one
 * size and nesting level, and by the number of the master's fork. Each member defines its seat in
 * the roster only when another thread had it before. */
#pragma once

#include "shim/format/pthread.h"

enum openmp_event {
	EVENT_OPENMP_FORK = KINDS_OPENMP, /* Argument: the threads asked for. */
	EVENT_OPENMP_JOIN = KINDS_OPENMP + 1,
	EVENT_OPENMP_TEAM_END = KINDS_OPENMP + 2,
	EVENT_OPENMP_TASK_END = KINDS_OPENMP + 3, /* Argument: 1 if complete, 0 if suspended. */
	EVENT_OPENMP_RELEASE = KINDS_OPENMP + 4,  /* As EVENT_LOCK_RELEASE. */
	EVENT_OPENMP_TEAM_BEGIN = KIND_LONG | KINDS_OPENMP,        /* struct team_begin */
	EVENT_OPENMP_TASK_CREATE = KIND_LONG | (KINDS_OPENMP + 1), /* task_t */
	EVENT_OPENMP_TASK_BEGIN = KIND_LONG | (KINDS_OPENMP + 2),  /* task_t */
	EVENT_OPENMP_ACQUIRE = KIND_LONG | (KINDS_OPENMP + 3),     /* As EVENT_LOCK_ACQUIRE. */
};

enum openmp_definition {
	DEFINE_OPENMP_SEAT = KIND_LONG | KINDS_OPENMP,
};

/* From `first_fork` on, `stream` is thread `number` in the roster's teams. */
struct seat_definition {
	uint32_t roster; /* From 1 in each spool. */
	uint32_t number;
	uint32_t stream;
	uint32_t reserved;
	uint64_t first_fork;
	/* The master keeps these up to date: the latest of those teams that has ended, and when. A
	 * worker learns of that only when it is next woken, which may be never. */
	uint64_t ended_fork, ended_ticks;
};

struct team_begin {
	uint32_t roster;
	uint32_t number;
	uint64_t fork;
};

/* An explicit task: the point of its region, its creator's thread number and its generation. */
typedef uint64_t task_t;

enum {
	TASK_NUMBER_MASK = (1 << 12) - 1,
	TASK_GENERATION_MASK = (1 << 28) - 1,
};

static inline task_t task_make(uint32_t point, uint32_t number, uint32_t generation)
{
	return (uint64_t)point << 40 | (uint64_t)(number & TASK_NUMBER_MASK) << 28 |
	       (generation & TASK_GENERATION_MASK);
}

static inline uint32_t task_point(task_t task)
{
	return (uint32_t)(task >> 40);
}

static inline uint32_t task_number(task_t task)
{
	return (uint32_t)(task >> 28) & TASK_NUMBER_MASK;
}

static inline uint32_t task_generation(task_t task)
{
	return (uint32_t)task & TASK_GENERATION_MASK;
}
