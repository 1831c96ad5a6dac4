/* For an I/O library above POSIX, such as MPI-IO: makes its handle the parent of the descriptors
 * and streams that it opens. Modules may use this. */
#pragma once

#include "shim/shim.h"

#include <stdint.h>

/* What the calling thread opens from now on has the parent `key`, or none if that is 0. Returns the
 * key that it replaces. A key is any number that the library's translator then passes, for this
 * process, to io_bind_parent() of tools/convert/interfaces/io/handles.h. */
uint32_t io_set_parent(uint32_t key) SHIM_API(io_set_parent);
