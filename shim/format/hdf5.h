/* The records of HDF5. A transfer lies within its call, around the MPI-IO and POSIX calls that
 * carry it out. */
#pragma once

#include "shim/format/record.h"

enum hdf5_definition_kind {
	DEFINE_HDF5_DATASET = KIND_LONG | KINDS_HDF5,
	DEFINE_HDF5_DATASET_ANEW, /* One that was anonymous has been given a name. */
};

struct hdf5_dataset_definition {
	uint32_t id;  /* From 1. */
	char names[]; /* The file's path and then the dataset's, each with its 0. */
};

enum hdf5_event_kind {
	EVENT_HDF5_END = KINDS_HDF5, /* Argument: 1 if the transfer succeeded. */

	EVENT_HDF5_BEGIN = KIND_LONG | KINDS_HDF5, /* struct hdf5_transfer */
};

struct hdf5_transfer {
	uint32_t dataset;
	uint32_t writes; /* 1 or 0. */
	uint64_t bytes;  /* The selected elements, at their size in the file, before any filter. */
};
