/* Finds out what descriptors and paths refer to, without opening anything. These take the process's
 * lock, and return the id of a file, or 0. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* `fd` must be open. Where /proc cannot name it, `path` does, unless that is NULL. */
uint32_t name_descriptor(int fd, int folder, const char *path);

/* `path` as seen from the descriptor `folder`, which may be AT_FDCWD. */
uint32_t name_path(int folder, const char *path);

/* The same for a path that is only asked about, of which there may be millions. */
uint32_t name_lookup(int folder, const char *path);

/* Whether `fd` is an io_uring. It defines nothing and takes no lock. */
bool name_is_io_uring(int fd);
