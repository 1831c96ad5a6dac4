/* The ways in which one thread waits for another. */
#pragma once

#include "tools/analyse/profile/run.h"

/* KIND(name, key in JSON and CSV, title) */
#define WAIT_KIND_LIST(KIND)                                                              \
	KIND(LATE_SENDER, "late_sender", "Late sender")                                   \
	KIND(LATE_RECEIVER, "late_receiver", "Late receiver")                             \
	KIND(AT_BARRIER, "wait_at_barrier", "Wait at barrier")                            \
	KIND(AT_NXN, "wait_at_nxn", "Wait at N x N")                                      \
	KIND(LATE_BROADCAST, "late_broadcast", "Late broadcast")                          \
	KIND(EARLY_REDUCE, "early_reduce", "Early reduce")                                \
	KIND(EARLY_SCAN, "early_scan", "Early scan")                                      \
	KIND(FOR_NEIGHBOURS, "wait_for_neighbours", "Wait for neighbours")                \
	KIND(AT_CREATE, "wait_at_create", "Wait to make or free a handle")                \
	KIND(AT_FILE, "wait_at_file", "Wait at a collective file call")                   \
	KIND(AT_FENCE, "wait_at_fence", "Wait at fence")                                  \
	KIND(FOR_EPOCH, "wait_for_epoch", "Wait for a one-sided epoch")                   \
	KIND(WINDOW_LOCK, "window_lock", "Wait for a window's lock")                      \
	KIND(OPENMP_BARRIER, "openmp_barrier", "Wait at an OpenMP barrier")               \
	KIND(THREAD_BARRIER, "thread_barrier", "Wait at a thread barrier")                \
	KIND(CONDITION, "condition_wait", "Wait for a condition")                         \
	KIND(SEMAPHORE, "semaphore_wait", "Wait for a semaphore")                         \
	KIND(FUTEX, "futex_wait", "Wait on a futex")                                      \
	KIND(GIL, "gil_wait", "Wait for the GIL")                                         \
	KIND(CHANNEL, "channel_wait", "Wait on a pipe or socket")                         \
	KIND(FOR_TASKS, "task_wait", "Wait for OpenMP tasks")                             \
	KIND(FOR_DEVICE, "device_wait", "Wait for the GPU")                               \
	KIND(FOR_LAUNCH, "device_idle", "The GPU waits for the host")                     \
	/* These are dependencies, but no wait states. Locks have tables of their own. */ \
	KIND(LOCK, "lock_contention", "Contended lock")                                   \
	KIND(AT_FINALIZE, "load_imbalance", "Wait in MPI_Finalize")                       \
	KIND(FOR_END, "load_imbalance", "Wait for a thread or process")                   \
	KIND(FOR_START, "load_imbalance", "Wait to be started")

enum wait_kind {
#define KIND(name, ...) WAIT_##name,
	WAIT_KIND_LIST(KIND)
#undef KIND
	WAIT_KINDS
};

const char *wait_kind_key(enum wait_kind kind);
const char *wait_kind_title(enum wait_kind kind);

/* Whether a whole group meets there. */
bool wait_kind_is_meeting(enum wait_kind kind);

/* A call that could not return before another thread had reached some point. It waited only if that
 * came after `moment.begin`. Nodes are call-tree ids. */
struct wait {
	enum wait_kind kind;
	struct moment moment; /* From the entry of the call until that point. */
	uint32_t node;
	uint32_t cause, cause_node; /* The other thread, and its call. */
	const char *object_name;    /* What it waited on, or NULL; */
	uint64_t object;            /* and its address, or 0. */
};

/* How far apart the clocks of two locations may be. */
uint64_t wait_clock_doubt(const struct run *run, uint32_t one, uint32_t other);
