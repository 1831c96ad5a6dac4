/* The program's HDF5 library. A process may have several, as Python's packages each bring one. No
 * header of it is needed: what is used here is the same from 1.10 on. */
#pragma once

#include "shim/shim.h"

#include <sys/types.h>

typedef int64_t hdf5_id;

/* Each of these clears the library's error stack, so none may follow a call that has failed. */
#define HDF5_QUERIES(QUERY)                                    \
	QUERY(int, H5Iget_type, (hdf5_id))                     \
	QUERY(ssize_t, H5Iget_name, (hdf5_id, char *, size_t)) \
	QUERY(ssize_t, H5Fget_name, (hdf5_id, char *, size_t)) \
	QUERY(hdf5_id, H5Dget_type, (hdf5_id))                 \
	QUERY(hdf5_id, H5Dget_space, (hdf5_id))                \
	QUERY(size_t, H5Tget_size, (hdf5_id))                  \
	QUERY(int64_t, H5Sget_select_npoints, (hdf5_id))       \
	QUERY(int, H5Tclose, (hdf5_id))                        \
	QUERY(int, H5Sclose, (hdf5_id))

struct hdf5_library {
#define QUERY(type, name, parameters) type(*name) parameters;
	HDF5_QUERIES(QUERY)
#undef QUERY
	/* NULL before 1.10.2, which cannot read a raw chunk either. */
	int (*H5Dget_chunk_storage_size)(hdf5_id, const uint64_t *offset, uint64_t *bytes);
};

enum hdf5_kind {
	HDF5_DATASPACE = 4,
	HDF5_DATASET = 5,
};

/* The library that defines `function`; NULL if it is no HDF5, or one before 1.10. Never freed. */
const struct hdf5_library *hdf5_library_of(const void *function);

/* Small ids are constants, such as H5S_ALL. */
static inline bool hdf5_is(const struct hdf5_library *library, hdf5_id id, enum hdf5_kind kind)
{
	return id > UINT32_MAX && library->H5Iget_type(id) == (int)kind;
}
