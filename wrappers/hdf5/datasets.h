/* Finds out which dataset a transfer is on, and its size. All of this keeps errno. */
#pragma once

#include "shim/format/hdf5.h"
#include "wrappers/hdf5/library.h"

/* Before the real call. Its `dataset` is 0 if the arguments are not valid. */
struct hdf5_transfer datasets_describe(const struct hdf5_library *library, hdf5_id handle,
				       hdf5_id memory_space, hdf5_id file_space);

/* The dataset's id in the spool, or 0. */
uint32_t datasets_find(const struct hdf5_library *library, hdf5_id handle);

/* HDF5 keeps a file's name as it was given, and the process may change its folder later. */
void datasets_note_file(const char *name);

/* An object has been given a name. h5py writes a dataset before it does that. */
void datasets_note_link(const struct hdf5_library *library, hdf5_id handle);

/* Once a library has been closed, it gives out its ids anew. */
void datasets_forget_ids(void);
