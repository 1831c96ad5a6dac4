/* The archive's I/O paradigms, files and handles, which the I/O translator owns and writes.
 *
 * Another translator, for a library above POSIX, adds its own here: from define(), unify() or
 * prepare(), and never from the track hooks. Its handles get the lowest ids, so that a parent is
 * always defined before its children. */
#pragma once

#include "tools/convert/core/model.h"

/* Ids in the archive. The first two are those of enum io_layer. */
enum io_paradigm {
	IO_PARADIGM_POSIX,
	IO_PARADIGM_ISOC,
	IO_PARADIGM_MPI,
};

/* The same id for the same path, in all processes. */
OTF2_IoFileRef io_register_file(struct conversion *conversion, const char *path);

/* A new handle each time. `comm` may be OTF2_UNDEFINED_COMM. */
OTF2_IoHandleRef io_register_handle(struct conversion *conversion, enum io_paradigm paradigm,
				    OTF2_IoFileRef file, OTF2_CommRef comm);

/* Makes `parent`, from io_register_handle(), the parent of what `process` opened under `key`: see
 * wrappers/io/parent.h. */
void io_bind_parent(struct process *process, uint32_t key, OTF2_IoHandleRef parent);
