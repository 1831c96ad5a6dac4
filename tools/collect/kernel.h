/* Takes the kernel's events of one host, and stores each with the thread or the CPU that it
 * concerns. What cannot be had is left out, with a note that gives the remedy. */
#pragma once

#include "tools/collect/store.h"

#include <sys/types.h>

struct kernel;

/* `groups` is from groups_parse(). A `buffer_size` of 0 chooses one. NULL if nothing can be had. It
 * lasts as long as the process. */
struct kernel *kernel_start(const char *groups, uint64_t buffer_size, struct store *store);

/* Takes the events of that thread, and of all that it starts from now on. */
void kernel_follow(struct kernel *kernel, pid_t pid);

/* A descriptor that is readable when kernel_read() is due. */
int kernel_descriptor(const struct kernel *kernel);

/* Stores what has happened. Unless `all`, the last moments wait for late records of other CPUs. */
void kernel_read(struct kernel *kernel, bool all);

void kernel_describe(const struct kernel *kernel, struct collector_definition *collector);
