/* MPI's records. Groups, links, communicators, windows and files are objects, which share one
 * series of ids in each process. An event starts with the id of its object; one whose object is 0
 * or undefined, such as the announcement of a call that then failed, is void. */
#pragma once

#include "shim/format/record.h"

enum {
	OBJECT_COMM_SELF = 1,
	OBJECT_COMM_WORLD = 2,
	OBJECT_FIRST_FREE = 3,
};

/* ---- Definitions */

enum mpi_definition {
	DEFINE_MPI_WORLD = KIND_LONG | KINDS_MPI,
	DEFINE_MPI_GROUP,
	DEFINE_MPI_LINK,
	DEFINE_MPI_COMM,
	DEFINE_MPI_GRID,
	DEFINE_MPI_NAME,
	DEFINE_MPI_WINDOW,
	DEFINE_MPI_FILE,
	DEFINE_MPI_INCOMPLETE_RECEIVES, /* No payload. Some receives hold MESSAGE_ANY or
					   BYTES_UNKNOWN. */
	DEFINE_MPI_PENDING_RECEIVES,
	DEFINE_MPI_CLOCK_MARK,
};

enum {
	PENDING_REQUESTS = 128,
	PENDING_CALLS = 16,
	PENDING_NONE = INT32_MAX, /* As a communicator. */
};

/* What the latest receives and probes that have not ended are waiting for. It is updated in place,
 * and shows why a job hangs. */
struct mpi_pending_receives {
	struct mpi_pending_receive {
		uint32_t comm, request;
		uint32_t peer, tag; /* Either may be MESSAGE_ANY. */
	} slots[PENDING_REQUESTS + PENDING_CALLS];
};

/* Under --ring: a collective on MPI_COMM_WORLD that all ranks keep, to align their clocks by. */
struct mpi_clock_mark {
	uint64_t begin, end; /* In ticks. */
};

struct mpi_world_definition {
	uint64_t job;     /* Equal in all ranks of a world. Other worlds may have it too. */
	uint64_t starter; /* If not 0, equal in just those ranks of a world that share a host. */
	uint32_t rank, size;
};

/* The members `first`, `first + stride` and so on, of the own world or of a link's far side. */
struct mpi_run {
	uint32_t link; /* 0 for the own world. */
	uint32_t first;
	int32_t stride;
	uint32_t count;
};

struct mpi_group_definition {
	uint32_t id;
	uint32_t run_count;
	struct mpi_run runs[];
};

/* Each kind and its partner differ in the lowest bit, except LINK_JOIN, which is its own. */
enum mpi_link_kind {
	LINK_SPAWN,
	LINK_SPAWNED,
	LINK_ACCEPT,
	LINK_CONNECT,
	LINK_JOIN,
};

/* A group's meeting with processes that may be of other worlds. */
struct mpi_link_definition {
	uint32_t id;
	uint32_t kind;
	uint32_t group;
	uint32_t far_size;
	uint64_t port;         /* A hash of its name, or for a spawn of its root's; or 0. */
	uint64_t since, until; /* The ticks around the call. */
};

/* Processes mean the same communicator if they give it the same members, origin and tag, and the
 * same parent unless that is ORIGIN_BRIDGED, and have made as many such before. */
enum mpi_comm_origin {
	ORIGIN_SELF,
	ORIGIN_WORLD,
	ORIGIN_PARENT,  /* By all members of the parent. */
	ORIGIN_GROUP,   /* By its own members alone. */
	ORIGIN_BRIDGED, /* By two groups. Only their leaders name the parent. */
	ORIGIN_LINK,
	ORIGIN_UNSEEN, /* Found in use. */
};

struct mpi_comm_definition {
	uint32_t id;
	uint32_t origin;
	uint32_t parent; /* Or 0. */
	uint32_t tag;
	uint32_t group;
	uint32_t remote_group; /* 0 in an intra-communicator. */
};

/* A Cartesian topology. */
struct mpi_grid_definition {
	uint32_t comm;
	uint32_t dimension_count;
	struct mpi_dimension {
		uint32_t size, periodic;
	} dimensions[];
};

struct mpi_name_definition {
	uint32_t object;
	char name[];
};

struct mpi_window_definition {
	uint32_t id;
	uint32_t comm;
};

struct mpi_file_definition {
	uint32_t id;
	uint32_t comm; /* 0 for a file that is only deleted. */
	char path[];
};

/* ---- Events */

enum mpi_event {
	/* Argument: a request, whose id fits. They stand for the long forms below. */
	EVENT_MPI_SEND_DONE_SHORT = KINDS_MPI,
	EVENT_MPI_RECEIVE_START_SHORT,

	/* struct mpi_message, or struct mpi_small_message if the payload is too short for that */
	EVENT_MPI_SEND = KIND_LONG | KINDS_MPI,
	EVENT_MPI_SEND_START,
	EVENT_MPI_RECEIVE,
	EVENT_MPI_RECEIVE_DONE,
	/* struct mpi_step */
	EVENT_MPI_SEND_DONE,
	EVENT_MPI_RECEIVE_START,
	EVENT_MPI_CANCELLED,
	EVENT_MPI_COLLECTIVE_START,
	/* struct mpi_collective. On a window, these are the first two. */
	EVENT_MPI_COLLECTIVE_BEGIN,
	EVENT_MPI_COLLECTIVE_END,
	EVENT_MPI_COLLECTIVE_DONE,
	/* struct mpi_transfer */
	EVENT_MPI_TRANSFER,
	EVENT_MPI_TRANSFER_DONE,
	/* struct mpi_sync */
	EVENT_MPI_SYNC,
	/* struct mpi_file_change */
	EVENT_MPI_FILE_OPEN,
	EVENT_MPI_FILE_CLOSE,
	EVENT_MPI_FILE_DELETE,
	/* struct mpi_file_seek */
	EVENT_MPI_FILE_SEEK,
	/* struct mpi_file_access */
	EVENT_MPI_ACCESS_BEGIN,
	EVENT_MPI_ACCESS_ISSUED,
	EVENT_MPI_ACCESS_DONE,
	/* struct mpi_starts */
	EVENT_MPI_STARTS,
	/* struct mpi_message, as it was posted. It is over by now, if it has matched a send at all.
	 */
	EVENT_MPI_RECEIVE_FREED,
	/* struct mpi_transfers_done */
	EVENT_MPI_TRANSFERS_DONE,
};

#define BYTES_UNKNOWN UINT64_MAX
#define MESSAGE_ANY UINT32_MAX /* The peer or tag of a receive, if MPI did not tell it. */

struct mpi_message {
	uint32_t comm;
	uint32_t request;
	uint32_t peer, tag;
	uint64_t bytes;
};

/* Most messages fit this, and every word costs the traced process as much as reading the clock. */
struct mpi_small_message {
	uint64_t comm : 8, peer : 16, tag : 16, bytes : 24;
	uint64_t request; /* Left off if it is 0. */
};

struct mpi_step {
	uint32_t object;
	uint32_t request;
};

/* Precedes the events of a call that starts several requests. */
struct mpi_starts {
	uint32_t void_events; /* If the call failed, how many of MPI's events follow for it. */
};

/* These have the meaning of OTF2's collective operations of the same names. */
enum mpi_operation {
	OPERATION_BARRIER,
	OPERATION_BCAST,
	OPERATION_GATHER,
	OPERATION_GATHERV,
	OPERATION_SCATTER,
	OPERATION_SCATTERV,
	OPERATION_ALLGATHER,
	OPERATION_ALLGATHERV,
	OPERATION_ALLTOALL,
	OPERATION_ALLTOALLV,
	OPERATION_ALLTOALLW,
	OPERATION_ALLREDUCE,
	OPERATION_REDUCE,
	OPERATION_REDUCE_SCATTER,
	OPERATION_SCAN,
	OPERATION_EXSCAN,
	OPERATION_REDUCE_SCATTER_BLOCK,
	OPERATION_CREATE_HANDLE,
	OPERATION_DESTROY_HANDLE,
	OPERATION_ALLOCATE,
	OPERATION_DEALLOCATE,
	OPERATION_CREATE_HANDLE_AND_ALLOCATE,
	OPERATION_DESTROY_HANDLE_AND_DEALLOCATE,
};

#define ROOT_NONE UINT32_MAX
#define ROOT_SELF (UINT32_MAX - 1)
#define ROOT_THIS_GROUP (UINT32_MAX - 2)

struct mpi_collective {
	uint32_t object;
	uint32_t request;
	uint32_t operation;
	uint32_t root;
	/* EVENT_MPI_COLLECTIVE_BEGIN ends here. */
	uint64_t sent, received;
	uint32_t created; /* A communicator, or 0. */
};

#define COLLECTIVE_BEGIN_SIZE offsetof(struct mpi_collective, sent)

enum mpi_transfer_kind {
	TRANSFER_PUT,
	TRANSFER_GET,
	TRANSFER_ACCUMULATE,
	TRANSFER_FETCH_AND_ACCUMULATE,
	TRANSFER_COMPARE_AND_SWAP,
};

struct mpi_transfer {
	uint32_t window;
	uint32_t request; /* 0 if the next EVENT_MPI_SYNC or fence of its thread completes it. */
	uint32_t kind;
	uint32_t target;
	uint64_t sent, received;
};

/* What a synchronisation does to the transfers before it. Gets are always over. */
enum mpi_completion {
	COMPLETE_LOCALLY, /* Puts stay open at their target. */
	COMPLETE_EPOCH,   /* They are closed, but we do not know when they arrive. */
	COMPLETE_EVERYWHERE,
};

/* A synchronisation has completed the transfers, of any thread, that have `id` as their request. */
struct mpi_transfers_done {
	uint32_t window;
	uint32_t id;
	uint32_t here, remotely; /* Booleans. */
};

enum mpi_sync_kind {
	SYNC_LOCK_SHARED,
	SYNC_LOCK_EXCLUSIVE,
	SYNC_UNLOCK,
	SYNC_FLUSH,
	SYNC_FLUSH_LOCAL,
	/* From here on, the partner is a group. */
	SYNC_EPOCH_OPEN,
	SYNC_ACCESS_CLOSE,
	SYNC_EXPOSURE_CLOSE,
	SYNC_EXPOSURE_GOES_ON,
};

#define EVERY_TARGET UINT32_MAX

struct mpi_sync {
	uint32_t window;
	uint32_t kind;
	uint32_t partner; /* A rank, EVERY_TARGET or a group. */
};

enum mpi_file_mode {
	FILE_MODE_READ = 1 << 0,
	FILE_MODE_WRITE = 1 << 1,
	FILE_MODE_CREATE = 1 << 2,
	FILE_MODE_EXCLUSIVE = 1 << 3,
	FILE_MODE_APPEND = 1 << 4,
	FILE_MODE_UNIQUE = 1 << 5,
	FILE_MODE_SEQUENTIAL = 1 << 6,
	FILE_MODE_DELETE_ON_CLOSE = 1 << 7,
};

struct mpi_file_change {
	uint32_t file;
	uint32_t mode; /* enum mpi_file_mode, as it was opened. */
};

struct mpi_file_seek {
	uint32_t file;
	uint32_t whence; /* SEEK_SET, SEEK_CUR or SEEK_END, as Linux numbers them. */
	int64_t offset;  /* In the units of the file's view. */
	uint64_t result; /* In bytes from the start of the file. */
};

enum mpi_access_flag {
	ACCESS_READ = 1 << 0,
	ACCESS_WRITE = 1 << 1, /* With neither, it is a flush. */
	ACCESS_COLLECTIVE = 1 << 2,
	ACCESS_NON_BLOCKING = 1 << 3,
	ACCESS_SCATTERED = 1 << 4, /* The file's view puts gaps between its bytes. */
};

struct mpi_file_access {
	uint32_t file;
	uint32_t request;
	uint32_t flags;
	uint32_t reserved;
	uint64_t bytes;  /* Asked for at the beginning, and moved at the end. */
	uint64_t offset; /* In bytes, or BYTES_UNKNOWN, as at the shared pointer. */
};
