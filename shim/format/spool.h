/* A spool: the sparse file in which one process image records. A header, then chunks, with a gap
 * here and there to align a large one. */
#pragma once

#include "shim/format/clock.h"

#include <stdint.h>

#define SPOOL_MAGIC "TRACERUN"
/* HOST-PID-N.spool, where N is the first free number: an exec or a reused pid takes the next. */
#define SPOOL_SUFFIX ".spool"

enum {
	SPOOL_VERSION = 2, /* The first had no buffers and no packed chunks. */
	SPOOL_UNIT = 4096, /* Chunks start and end on multiples of this. */
	CHUNK_MAX_SIZE = 2 << 20,
	CHUNK_MAGIC = 0x4b4e4843,
	HOST_NAME_SIZE = 72,
};

enum spool_state {
	SPOOL_RUNNING = 0, /* Or killed. */
	SPOOL_EXITED = 1,
	SPOOL_REPLACED = 2, /* By an exec. */
};

enum spool_flag {
	/* A launcher or job starter: it keeps the job open and notes its children, but is not
	 * traced. */
	SPOOL_PLACEHOLDER = 1 << 0,
	/* MPI has started, so every rank that will ever have a spool has one. */
	SPOOL_PEERS_STARTED = 1 << 1,
	/* Chunks are reused, so a reader of a running process must copy them at once. */
	SPOOL_RING = 1 << 2,
	/* A placeholder through which a job starter reaches another host, such as ssh. */
	SPOOL_REMOTE_SHELL = 1 << 3,
	/* `tracerun attach` wrote it. It is always SPOOL_EXITED, as of the latest look at the
	 * process, and its exit status says only whether that was gone by then. */
	SPOOL_ATTACHED = 1 << 4,
	/* A placeholder that holds kernel events and sensor readings: see collected.h. */
	SPOOL_COLLECTOR = 1 << 7,
};

/* Tells a process from any other. */
struct process_identity {
	char host[HOST_NAME_SIZE];
	uint64_t pid_space;  /* Differs between boots and between pid namespaces. */
	uint64_t start_time; /* As in /proc/PID/stat. */
	uint32_t pid;
	uint32_t parent_pid;
};

struct spool_header {
	char magic[8];
	uint32_t version;
	uint32_t first_chunk; /* File offset. */
	uint64_t used;        /* File offset of the last chunk's end. */
	struct process_identity identity;
	uint32_t flags; /* enum spool_flag */
	uint32_t state; /* enum spool_state */
	int32_t exit_status;
	uint32_t stop_error; /* Why recording stopped, as an errno. EDQUOT is the job's size limit.
			      */
	uint64_t end_ticks;  /* Valid once the state is no longer SPOOL_RUNNING. */
	uint64_t lost_events;
	uint32_t untraced_children; /* Those that could not open a spool. */
	uint32_t clock_kind;
	struct clock_pair first_pair;
	struct clock_pair latest_pairs[2]; /* Written in turn, so that a kill tears at most one. */
	uint32_t latest_pair;
	uint32_t rank, ranks; /* As the job starter numbered this process; else 0 and 0. */
	uint32_t command_size;
	uint64_t clock_space; /* Equal for processes that read the same clock; 0 if unknown. */
	uint32_t chunk_count; /* There are at least this many. */
	char reserved[252];
	char command[3584]; /* The arguments, each ending in a null; cut if they are longer. */
};
_Static_assert(sizeof(struct spool_header) == SPOOL_UNIT, "the stored header is fixed");

enum chunk_kind {
	CHUNK_EVENTS = 1,      /* Records of one stream. */
	CHUNK_DEFINITIONS = 2, /* Records of the process as a whole. */
	CHUNK_COUNTERS = 3,    /* One stream's struct call_counter array; `sequence` is its page. */
	CHUNK_DROPPED = 4,     /* By a ring. */
	CHUNK_COLLECTED = 5,   /* Records of one of a collector's streams. */
	CHUNK_BUFFER = 6,      /* As CHUNK_EVENTS, but once full it is packed and used again. */
	CHUNK_PACKED = 7, /* See packing.h. It stands in for a buffer of the same `sequence`. */
};

struct chunk_header {
	uint32_t magic; /* Written last. */
	uint32_t size;  /* Bytes, with this header. */
	uint32_t kind;
	uint32_t stream;
	uint64_t
		sequence; /* Within the stream, from 0. A gap means that chunks were overwritten. */
	uint32_t epoch;
	uint32_t filled; /* Records reach at least this many bytes from the start of this header. */
};
_Static_assert(sizeof(struct chunk_header) == 32, "the stored header is fixed");

/* Calls of a throttled region that left no events. */
struct call_counter {
	uint64_t entered, left;
};

enum {
	COUNTERS_PER_PAGE =
		(SPOOL_UNIT - sizeof(struct chunk_header)) / sizeof(struct call_counter),
	COUNTER_PAGES = 64,
};
