/* What this host says of its processes. */
#pragma once

#include "shim/format.h"

/* Returns false if there is no such process, or only its zombie. */
bool procfs_identify(uint32_t pid, struct process_identity *identity);

/* This host's name, as it stands in the names of spools. */
const char *procfs_host(void);

/* What a spool's header says of that clock, as this process reads it. */
uint64_t procfs_clock_space(enum clock_kind kind);

/* Whether it is in another time namespace, and so knows its own start time as another. */
bool procfs_has_other_time(uint32_t pid);

/* Whether that process's pid means the same here. */
bool procfs_can_see(const struct process_identity *identity);

/* The text of /proc/PID/NAME, for the caller to free; or NULL. `size` may be NULL. */
char *procfs_read(uint32_t pid, const char *name, size_t *size);

/* Whether that process can be seen on this host, done or not. */
bool procfs_exists(const struct process_identity *identity);

/* Whether that image is running on this host. */
bool procfs_image_is_running(const struct spool_header *header);

/* Whether its process is known to exist no longer. */
bool procfs_process_is_gone(const struct spool_header *header);
