/* Records of threads and locks. A thread is known by its stream's id. */
#pragma once

#include "shim/format/core.h"

enum pthread_event {
	EVENT_THREAD_CREATE = KIND_LONG | KINDS_PTHREAD,      /* uint32_t stream */
	EVENT_THREAD_JOIN = KIND_LONG | (KINDS_PTHREAD + 1),  /* struct thread_join */
	EVENT_LOCK_ACQUIRE = KIND_LONG | (KINDS_PTHREAD + 2), /* struct lock_acquire */
	EVENT_SUSPENSION = KIND_LONG | (KINDS_PTHREAD + 3),   /* struct thread_suspension */
	EVENT_LOCK_RELEASE = KINDS_PTHREAD,                   /* Argument: the lock. */
};

enum pthread_definition {
	DEFINE_THREAD = KIND_LONG | KINDS_PTHREAD,
	DEFINE_THREAD_JOIN = KIND_LONG | (KINDS_PTHREAD + 1), /* struct thread_join */
	DEFINE_LOCK = KIND_LONG | (KINDS_PTHREAD + 2),
	DEFINE_THREAD_NAME = KIND_LONG | (KINDS_PTHREAD + 3),
	DEFINE_FOUND_THREAD = KIND_LONG | (KINDS_PTHREAD + 4),
};

/* Written by the new thread, so a creation that failed has none. */
struct thread_definition {
	uint32_t stream;
	uint32_t creator;
	uint64_t handle; /* Its pthread_t, which a later thread may get again. */
	uint64_t created, started;
};

/* A thread whose start was not seen. It is at least as old as the CPU time that it has used. */
struct found_thread_definition {
	uint32_t stream;
	uint32_t reserved;
	uint64_t found;
	uint64_t cpu_nanoseconds;
};

/* Before the stream's next record, other contexts ran in its place for this long in all. */
struct thread_suspension {
	uint64_t ticks; /* All ones for the whole time. */
};

struct thread_join {
	uint64_t handle;
	uint64_t called;
};

struct thread_name_definition {
	struct thread_join thread; /* Found as for a join. */
	char name[16];
};

/* Lock ids count from 1 in each spool. */
struct lock_definition {
	uint32_t id;
	uint32_t reserved;
	place_t address;
	uint64_t acquisitions; /* Kept up to date, so it is exact where some were only counted. */
};

/* The whole of a DEFINE_LOCK. Those of release 0.1.0 end after the first member. */
struct stored_lock {
	struct lock_definition definition;
	uint64_t lives; /* The locks that have had this id, one after another. Kept up to date. */
	/* If it is for a series of locks, the point at which each was first taken; else 0. */
	uint32_t series;
	/* If it is in shared memory, a number that every process finds in it; else 0. */
	uint32_t shared_mark;
};

struct lock_acquire {
	uint32_t lock;
	uint32_t order;
};
