/* The part of OMPT, OpenMP's interface for tools, that we use. The standard fixes these numbers and
 * layouts, and GCC installs no header for them. */
#pragma once

#include "shim/shim.h"

#include <stdint.h>

union ompt_data {
	uint64_t value;
	void *pointer;
};

typedef void ompt_function(void);
typedef ompt_function *ompt_lookup(const char *name);
typedef int ompt_set_callback(int event, ompt_function *callback);

struct ompt_tool {
	int (*initialize)(ompt_lookup *lookup, int initial_device, union ompt_data *data);
	void (*finalize)(union ompt_data *data);
	union ompt_data data;
};

/* The body of the calling thread's next parallel region. OMPT gives only a return address, which
 * lies in another function where the region ends its own. */
extern SHIM_THREAD_LOCAL const void *ompt_next_body;

/* Sets that, and returns the runtime's __kmpc_fork_call(). */
void *ompt_note_fork(const void *body);

/* The wrapper of __kmpc_fork_call(), in kmpc_fork.S. */
void ompt_fork_call(void);

enum ompt_event {
	OMPT_PARALLEL_BEGIN = 3,
	OMPT_PARALLEL_END = 4,
	OMPT_TASK_CREATE = 5,
	OMPT_TASK_SCHEDULE = 6,
	OMPT_IMPLICIT_TASK = 7,
	OMPT_SYNC_REGION_WAIT = 16,
	OMPT_WORK = 20,
	OMPT_MUTEX_ACQUIRE = 26,
	OMPT_MUTEX_ACQUIRED = 27,
};

enum ompt_endpoint {
	OMPT_BEGIN = 1,
	OMPT_END = 2,
};

enum ompt_sync {
	OMPT_SYNC_BARRIER = 1,
	OMPT_SYNC_EXPLICIT_BARRIER = 3,
	OMPT_SYNC_TASKWAIT = 5,
	OMPT_SYNC_TASKGROUP = 6,
	OMPT_SYNC_REDUCTION = 7,
	OMPT_SYNC_TEAMS_BARRIER = 10,
};

enum ompt_work {
	OMPT_WORK_LOOP = 1,
	OMPT_WORK_SECTIONS = 2,
	OMPT_WORK_STATIC_LOOP = 10, /* Then dynamic, guided and other. */
	OMPT_WORK_OTHER_LOOP = 13,
};

enum ompt_mutex {
	OMPT_MUTEX_CRITICAL = 5,
	OMPT_MUTEX_ORDERED = 7,
};

enum ompt_task_status {
	OMPT_TASK_COMPLETE = 1,
	OMPT_TASK_YIELD = 2,
	OMPT_TASK_CANCEL = 3,
	OMPT_TASK_DETACH = 4,
	OMPT_TASK_SWITCH = 7,
};

enum ompt_flag {
	OMPT_FLAG_IMPLICIT_TASK = 0x2,
	OMPT_FLAG_EXPLICIT_TASK = 0x4,
	OMPT_FLAG_LEAGUE = 0x40000000,
};
