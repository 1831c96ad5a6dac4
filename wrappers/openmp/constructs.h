/* The regions of OpenMP's constructs, and tasks and critical sections in whichever runtime. */
#pragma once

#include "wrappers/openmp/frames.h"

extern const struct call openmp_parallel, openmp_barrier, openmp_implicit_barrier, openmp_loop,
	openmp_sections, openmp_ordered, openmp_create_task, openmp_taskloop, openmp_taskwait,
	openmp_taskgroup;

/* Records that the task with the body at `code` is created. Gives 0 if it is not recorded. */
task_t task_create(const void *code);

/* Returns the task's frame, or NULL. Close that when the task ends or is suspended. */
struct frame *task_begin(task_t task);

/* Before the wait for `lock`, when it is over, and at the section's end. */
void critical_begin(const void *lock, const void *code);
void critical_acquired(void);
void critical_end(void);
