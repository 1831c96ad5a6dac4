/* The other parts of this installation, found relative to libshim.so, and our voice on stderr. */
#pragma once

#include "shim/api.h"

#include <stdbool.h>
#include <stddef.h>

/* The absolute path of libshim.so. */
const char *install_shim_path(void);

/* The path of `relative`, such as "tracerun/module.so", from the folder of libshim.so. Returns
 * false if it does not fit. */
bool install_path(char *path, size_t size, const char *relative) SHIM_API(install_path);

/* Prints "tracerun: " and the parts, which end with NULL, as one line. It stays silent if
 * descriptor 2 is no longer the stderr that the process started with. */
void shim_warn(const char *part, ...) SHIM_API(shim_warn) __attribute__((sentinel));

/* Whether descriptor 2 is still that stderr. */
bool install_stderr_intact(void);

/* Notes the path and stderr, once, before the program can change directory or descriptors. */
void install_locate(void);
