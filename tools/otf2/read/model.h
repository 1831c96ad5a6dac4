/* The definitions of an OTF2 archive from any writer, as plain structs.
 *
 * Everything here belongs to the trace and lasts until trace_close(). Strings are never NULL, but
 * hold any bytes: escape them on output. Each `index` is the position in the trace's array of that
 * kind, and is unrelated to OTF2's ids. One thread at a time may use a trace. */
#pragma once

#include <glib.h>
#include <otf2/otf2.h>
#include <stdbool.h>
#include <stdint.h>

/* All times in tools/otf2/read are nanoseconds since the start of the trace. */
#define NANOSECONDS_PER_SECOND 1e9

#define REGION_SUSPENDED "(suspended)"
#define REGION_CONSTRUCTORS "(library constructors)"

enum {
	NO_RANK = -1
};

/* What a thread is doing while a region is its innermost. */
enum activity {
	ACTIVITY_COMPUTE, /* The program's own code. */
	ACTIVITY_MPI,
	ACTIVITY_SYNC, /* In a threading runtime, or starting or awaiting a process. */
	ACTIVITY_IO,
	ACTIVITY_SLEEP,
	ACTIVITY_GPU, /* In a call of CUDA, OpenCL or the like. */
	/* Not in any traced call, but not known to be at work either. It is part of the time that
	 * shares are of. */
	ACTIVITY_OTHER,
	ACTIVITY_UNKNOWN, /* Not recorded: it may have been any of these. Shares leave it out. */
	ACTIVITY_COUNT
};

/* Definitions that agree in name, file, line, role and description are one region. */
struct region {
	uint32_t index;
	const char *name;
	const char *linker_name; /* OTF2's canonical name. */
	const char *description;
	const char *file; /* "" unless it is a real source file. */
	uint32_t line;    /* 0 if unknown. */
	OTF2_RegionRole role;
	OTF2_Paradigm paradigm;
	enum activity activity;
};

/* On a GPU's stream, a copy is a call of one of the trace's `copies`. */
enum copy_direction {
	COPY_TO_DEVICE,
	COPY_TO_HOST,
	COPY_ON_DEVICE,
	COPY_DIRECTIONS
};

static inline bool region_is_copy(const struct region *region)
{
	return region->role == OTF2_REGION_ROLE_DATA_TRANSFER &&
	       region->paradigm == OTF2_PARADIGM_HARDWARE;
}

static inline bool paradigm_is_of_gpu(OTF2_Paradigm paradigm)
{
	return paradigm == OTF2_PARADIGM_CUDA || paradigm == OTF2_PARADIGM_OPENCL ||
	       paradigm == OTF2_PARADIGM_HIP;
}

/* A kernel or a copy. */
static inline bool region_is_on_gpu(const struct region *region)
{
	return region_is_copy(region) ||
	       (paradigm_is_of_gpu(region->paradigm) && region->activity == ACTIVITY_COMPUTE);
}

/* One call site's use of a process's heap. */
struct heap_site {
	uint64_t allocations, frees, allocated_bytes, bytes_at_peak, leaked_blocks, leaked_bytes;
	const char *text; /* The site, a tab and its caller. */
};

/* A receive or probe that never ended. */
struct pending_receive {
	int64_t sender, tag; /* A rank. Either is -1 for any. */
	const char *communicator;
};

/* An OTF2 location group, with those of its GPU contexts. An exec starts a new one, whose parent is
 * the previous image. */
struct process {
	uint32_t index;
	const char *name;  /* As the archive has it. */
	const char *label; /* For people: "rank 3", "make[4711]", or else its name. */
	const char *host;
	int rank;                     /* Among all MPI ranks of the job, or NO_RANK. */
	uint32_t world;               /* Equal for the ranks of one MPI_COMM_WORLD. */
	const struct process *parent; /* Or NULL. */
	bool is_exec;                 /* It is a new image of its parent. */
	GPtrArray *locations;         /* struct location; the main thread comes first. */

	/* From tools/otf2/vocabulary.h: "", 0 or empty in other tools' archives. */
	const char *command, *end;
	uint64_t pid, lost_events;
	uint64_t clock_uncertainty, constructors_time;
	bool is_attached;           /* See PROPERTY_ATTACHED. */
	unsigned hidden_activities; /* A bit for each activity whose calls an option left out. */
	uint64_t heap_peak;
	GArray *heap_sites;               /* struct heap_site */
	GPtrArray *notes;                 /* Strings. */
	GHashTable *lock_names;           /* GUINT_TO_POINTER(lock id) to string. */
	GHashTable *counted_acquisitions; /* Likewise, to GSIZE_TO_POINTER(those with no events). */
	GHashTable *lock_groups, *shared_locks; /* Likewise, to those properties' numbers. */
	GHashTable *object_names; /* GSIZE_TO_POINTER(ATTRIBUTE_WAITS_FOR) to string. */
	GArray *pending_receives; /* struct pending_receive */
	bool was_paused;

	GArray *pauses; /* Private to tools/otf2/read. NULL until they have been looked for. */
};

/* Calls that were counted but left no events. */
struct counted_calls {
	const struct region *region;
	uint64_t calls;
};

/* A thread, or another source of events. */
struct location {
	uint32_t index;
	uint64_t id;
	const char *name;
	OTF2_LocationType type;
	const struct process *process;
	uint32_t thread;       /* Its position in process->locations. */
	bool is_of_mpi;        /* The archive says that the MPI library started it. */
	bool is_of_driver;     /* Or that a GPU's driver did. */
	const char *device;    /* PROPERTY_DEVICE, or NULL. */
	uint64_t file_bytes;   /* The size of its events on disk: a measure for progress bars. */
	GArray *counted_calls; /* struct counted_calls */
};

static inline bool location_is_stream(const struct location *location)
{
	return location->type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM;
}

/* A stream, or a row of NVTX's ranges: it has the program's regions, but nothing between them. */
static inline bool location_is_beside_threads(const struct location *location)
{
	return location_is_stream(location) || location->type == OTF2_LOCATION_TYPE_UNKNOWN;
}

/* An MPI communicator, an OpenMP team or a process's contingent of threads. */
struct communicator {
	uint32_t index;
	const char *name;
	bool is_self, is_inter;
	uint32_t size; /* Both sides of an inter-communicator together. */
};

struct io_handle {
	uint32_t index;
	const char *path;      /* The file's, or else the handle's name, such as "stdout". */
	const char *interface; /* "POSIX", "ISOC", "MPI-IO" or "HDF5". */
	const char *name;      /* For HDF5, the dataset's. */
	const struct communicator *communicator; /* Of those who opened it together, or NULL. */
};

/* A frame of a sampled or unwound call stack. */
struct calling_context {
	uint32_t index;
	const struct region *region;
	const struct calling_context *parent; /* Or NULL. A parent's index is the smaller. */
};

/* An OTF2 metric member: one named series of values. */
struct metric {
	uint32_t index;
	const char *name, *description, *unit;
	OTF2_MetricMode mode;
	bool is_of_process; /* Whichever of its threads recorded it. */
	bool is_at_calls;   /* It has a value at each enter and leave. */
	double scale;       /* From stored values to `unit`. Events carry scaled values. */
};

struct trace {
	const char *path;       /* As given to trace_open(). */
	const char *creator;    /* The tool that wrote it, or "". */
	uint64_t duration;      /* As the archive claims. Some writers' events go on for longer. */
	uint64_t file_bytes;    /* Of all locations. */
	uint64_t sample_period; /* The longest that it states; 0 if none. */
	bool is_sampled_by_default; /* No option asked for its samples. */
	bool has_parameters;        /* If not, there is no EVENT_PARAMETER to look for. */

	GPtrArray *processes, *locations, *regions, *communicators, *io_handles, *contexts,
		*metrics;
	GPtrArray *ranks; /* The processes that are MPI ranks, in rank order. */
	/* Regions that no archive has: see events.h. */
	const struct region *unrecorded, *suspended, *constructors;
	/* Nor has it these, for time that no sample stands for. NULL without calling contexts. */
	const struct region *off_cpu, *preempted, *not_sampled;
	bool has_streams;
	const struct region *copies[COPY_DIRECTIONS]; /* NULL without streams. */

	struct input *input; /* Private to tools/otf2/read. */
};

/* The member of `communicator` that `from` knows as `rank`, or NULL. A process stands for its main
 * thread. On an inter-communicator it is a member of the other side. */
const struct location *communicator_member(const struct communicator *communicator,
					   const struct location *from, uint32_t rank);
