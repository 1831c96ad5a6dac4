/* Programs that start jobs. They pass tracing on, also to other hosts, but stay out of the trace.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The enum spool_flag bits for this program, whose file is called `name`; 0 for any other. */
uint32_t starter_flags(const char *name);

/* Adds the variables that take the job to other hosts, if this program will start ranks there. It
 * allocates, so it is for the constructor only. */
void starter_forward(void);
