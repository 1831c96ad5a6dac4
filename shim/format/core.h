/* The records that every interface builds on: streams, modules, regions, enters and leaves. */
#pragma once

#include "shim/format/record.h"

/* An address that outlives its process: a module's id and the address in that ELF file. Module 0
 * stands for none, with the address as it was in memory. */
typedef uint64_t place_t;

enum {
	MODULE_OF_SCRIPTS = UINT16_MAX /* See scripts.h. */
};

static inline place_t place_make(uint32_t module, uint64_t address)
{
	return (uint64_t)module << 48 | (address & ((UINT64_C(1) << 48) - 1));
}

static inline uint32_t place_module(place_t place)
{
	return (uint32_t)(place >> 48);
}

static inline uint64_t place_address(place_t place)
{
	return place_make(0, place);
}

enum core_event {
	EVENT_ENTER = 4,                /* Argument: a point. */
	EVENT_LEAVE = 5,                /* Argument: a point. */
	EVENT_PAUSED = 6,               /* Argument: 1 for a pause, 0 for its end. */
	EVENT_ENDED = 7,                /* The thread or coroutine is over. */
	EVENT_BEGAN = 8,                /* The thread has started. */
	EVENT_JUMP_SET = KIND_LONG | 5, /* uint64_t address of the jmp_buf. */
	EVENT_JUMP = KIND_LONG | 6,     /* The same. */
	EVENT_STACK =
		KIND_LONG | 4, /* uint32_t points that are open as a ring's chunk starts, then 0. */
};

/* Ids count from 1 in each spool, and each is defined before any record uses it. */
enum core_definition {
	DEFINE_STREAM = KIND_LONG | 4,
	DEFINE_STREAM_NAME = KIND_LONG | 5,
	DEFINE_MODULE = KIND_LONG | 6,
	DEFINE_FUNCTION = KIND_LONG | 7,
	DEFINE_CALL = KIND_LONG | 8,
	DEFINE_POINT = KIND_LONG | 9,
	DEFINE_THROTTLE = KIND_LONG | 10,
	DEFINE_NOTE = KIND_LONG | 11, /* A sentence for the user on what the trace lacks. */
	DEFINE_PARTIAL =
		KIND_LONG | 12, /* uint32_t interfaces that a pause or an option left gaps in. */
	DEFINE_LIBRARIES_READY = KIND_LONG | 13, /* uint64_t ticks: their constructors are over. */
	DEFINE_MPI_THREAD = KIND_LONG | 14,      /* uint32_t stream of a thread that MPI started. */
};

enum stream_kind {
	STREAM_MAIN = 0,
	STREAM_THREAD = 1,
	STREAM_COROUTINE = 2,
	STREAM_VFORK = 3, /* What children did between vfork and exec. */
};

struct stream_definition {
	uint32_t id; /* Some ids may never be defined. */
	uint32_t kind;
	uint32_t thread_id;
};

struct stream_name_definition {
	uint32_t id;
	char name[];
};

struct module_definition {
	uint32_t id;
	uint32_t build_id_size; /* 0 if it has none; then size and time identify the file. */
	uint8_t build_id[32];
	uint64_t start, end; /* In memory. */
	uint64_t file_size, modified_ns;
	char path[];
};

/* Functions and calls are regions, and share one series of ids. */
struct function_definition {
	uint32_t region;
	uint32_t reserved;
	place_t address;
};

/* These have the meaning of OTF2's region roles of the same names. */
enum role {
	ROLE_FUNCTION,
	ROLE_WRAPPER,
	ROLE_CODE,
	ROLE_ARTIFICIAL,
	ROLE_THREAD_CREATE,
	ROLE_THREAD_WAIT,
	ROLE_FILE_IO,
	ROLE_FILE_IO_METADATA,
	ROLE_POINT2POINT,
	ROLE_BARRIER,
	ROLE_COLL_ONE2ALL,
	ROLE_COLL_ALL2ONE,
	ROLE_COLL_ALL2ALL,
	ROLE_COLL_OTHER,
	ROLE_RMA,
	ROLE_ATOMIC,
	ROLE_ALLOCATE,
	ROLE_DEALLOCATE,
	ROLE_PARALLEL,
	ROLE_LOOP,
	ROLE_SECTIONS,
	ROLE_SINGLE,
	ROLE_CRITICAL,
	ROLE_CRITICAL_SBLOCK,
	ROLE_ORDERED,
	ROLE_IMPLICIT_BARRIER,
	ROLE_TASK_CREATE,
	ROLE_TASK,
	ROLE_TASK_WAIT,
};

enum call_flag {
	/* When throttled, it is only counted unless its wrapper decides to keep it. */
	CALL_MAY_THROTTLE = 1 << 0,
	/* Each site is a region of its own, "NAME @PLACE". The site is code in the construct, and
	 * no return address. */
	CALL_NAMED_BY_SITE = 1 << 1,
};

struct call_definition {
	uint32_t region;
	uint16_t interface;
	uint8_t role;
	uint8_t flags;
	char name[]; /* Then, after its null, the description. */
};

/* A region as it is reached from one call site. */
struct point_definition {
	uint32_t id;
	uint32_t region;
	place_t site; /* The return address, or 0. */
	/* For a function, where its entry hook returns to: this shows inlining; or its own second
	 * byte, if --functions patched it. For a call, the line of a script that led to it. Or 0.
	 */
	place_t hook;
};

struct throttle_definition {
	uint32_t region;
	uint32_t counter; /* page * COUNTERS_PER_PAGE + index */
};
