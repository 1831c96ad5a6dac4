/* The end of a process image. All of these do nothing in the child of a vfork. */
#pragma once

#include <stdbool.h>

/* Marks the spool as done and, if no other process will, has the archive written. Streams are
 * flushed first if `flush`, as exit() is about to do. Signals may stay blocked afterwards. */
void lifetime_exit(int status, bool flush);

/* Before an exec, and after it has failed. */
void lifetime_exec(void);
void lifetime_exec_failed(void);

/* The status for the handler that quick_exit() runs, which is not given it. */
void lifetime_quick_exit(int status);
