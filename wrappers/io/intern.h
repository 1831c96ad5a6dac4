/* Defines each distinct file and handle once in a process. These take the process's lock, and
 * return an id, or 0 if the definition could not be stored. */
#pragma once

#include "shim/format/io.h"

uint32_t intern_file(const char *name);
uint32_t intern_file_count(void);

/* `handle.id` is ignored. */
uint32_t intern_handle(struct io_handle_definition handle);
