/* Records of what is seen between the calls: stacks, counters and the heap. */
#pragma once

#include "shim/format/core.h"

enum observation_event {
	EVENT_STACK_SAMPLE = KINDS_OBSERVATIONS,   /* Argument: a stack. Only in older spools. */
	EVENT_CALL_STACK = KINDS_OBSERVATIONS + 1, /* Argument: that of the enter which follows. */
	EVENT_LONG_CALL_STACK = KINDS_OBSERVATIONS + 2, /* Argument: that of the open call. */
	/* A uint64_t for each counter, as of the enter, leave or sample which follows. */
	EVENT_COUNTERS = KIND_LONG | KINDS_OBSERVATIONS,
	EVENT_COUNTERS_ALONE =
		KIND_LONG | (KINDS_OBSERVATIONS + 1),           /* The same, where none does. */
	EVENT_USAGE = KIND_LONG | (KINDS_OBSERVATIONS + 2),     /* struct usage */
	EVENT_HEAP_SIZE = KIND_LONG | (KINDS_OBSERVATIONS + 3), /* uint64_t bytes in use. */
	EVENT_WEIGHTED_SAMPLE = KIND_LONG | (KINDS_OBSERVATIONS + 4),
	/* A bit for each CPU that the thread may run on, as of the sample which follows. */
	EVENT_CPUS = KIND_LONG | (KINDS_OBSERVATIONS + 5),
};

enum observation_definition {
	DEFINE_STACKS_WANTED = KIND_LONG | KINDS_OBSERVATIONS,
	DEFINE_STACK_FUNCTION = KIND_LONG | (KINDS_OBSERVATIONS + 1),
	DEFINE_STACK = KIND_LONG | (KINDS_OBSERVATIONS + 2),
	DEFINE_COUNTER = KIND_LONG | (KINDS_OBSERVATIONS + 3),
	DEFINE_HEAP = KIND_LONG | (KINDS_OBSERVATIONS + 4),
	DEFINE_HEAP_SITE = KIND_LONG | (KINDS_OBSERVATIONS + 5),
	DEFINE_USAGE_WANTED = KIND_LONG | (KINDS_OBSERVATIONS + 6), /* Empty. */
};

struct stacks_wanted {
	uint32_t sample_hz; /* Or 0. */
	uint32_t flags;
};

enum {
	STACKS_KEEP_PLAIN_CALLS = 1, /* Only samples have calling contexts. */
	STACKS_BY_DEFAULT = 2,       /* No option asked for them. */
};

/* Stack functions that need no definition. */
enum {
	STACK_FUNCTION_OURS = 1,    /* Any run of frames in libshim.so and its modules. */
	STACK_FUNCTION_MISSING = 2, /* The outer frames, which could not be reached. */
	STACK_FUNCTION_UNKNOWN = 3, /* Code that lies in no file. */
	STACK_FUNCTION_FIRST = 4,
};

/* A function, or one instruction in it. Release 0.1.0 has only functions, and ends at `start`. */
struct stack_function_definition {
	uint32_t id;
	uint32_t reserved;
	place_t start;
	place_t instruction; /* Or 0. */
};

/* Stacks form a tree: each is another with one more function. 0 is the empty stack. */
struct stack_definition {
	uint32_t id, parent, function;
};

/* The first two say why the thread was off its CPU since the sample before. */
enum sample_flag {
	SAMPLE_SLEPT = 1,
	SAMPLE_PREEMPTED = 2,
	SAMPLE_OF_CRASH = 4, /* It shows where a fatal signal struck. */
};

struct weighted_sample {
	uint32_t stack;
	uint32_t flags;
	uint64_t weight_ns; /* The CPU time that it stands for. */
	uint64_t cpu_ns;    /* All that its thread has used since the sample before. */
};

/* In the order of the values in EVENT_COUNTERS. */
struct counter_definition {
	uint32_t in_nanoseconds;
	char name[];
};

/* Of the whole process. */
struct usage {
	uint64_t cpu_ns;
	uint64_t resident_bytes; /* 0 if unknown. */
};

/* The heap's definitions are updated in place while the process runs. */
struct heap_definition {
	uint64_t bytes, peak_bytes;
	uint64_t peak_number; /* Rises with each new peak. */
};

enum {
	HEAP_SITE_FRAMES = 12,
	HEAP_CALLER_MPI = 1, /* As the only caller: anywhere in the MPI library. */
};

struct heap_site_definition {
	uint64_t allocations, frees, allocated_bytes;
	uint64_t bytes;
	/* What `bytes` was at the peak of that number. A site that has not changed since a later
	 * peak had `bytes` then. */
	uint64_t bytes_at_peak, peak_number;
	place_t callers[HEAP_SITE_FRAMES]; /* Return addresses, the innermost first; then 0. */
};
