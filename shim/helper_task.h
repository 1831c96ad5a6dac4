/* Short-lived tasks that do for the shim what the program would otherwise notice. They share its
 * memory and the caller's thread-local storage, and the caller sleeps until they have ended. */
#pragma once

#include <stdbool.h>

/* clone(), under a name that neither we nor a sanitizer wrap. */
extern int __clone(int (*function)(void *), void *stack, int flags, void *argument, ...);

/* False also if /proc cannot tell. */
bool helper_task_thread_is_alone(void);

/* Calls `function` where the descriptors that it opens do not change those that other threads get.
 * It has 2 KiB of stack, and may only use SYS(). /proc/thread-self may not be the caller's. */
void helper_task_with_own_descriptors(void (*function)(void *), void *data);
