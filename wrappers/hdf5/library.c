#include "wrappers/hdf5/library.h"

enum {
	MOST_LIBRARIES = 64
};

static struct hdf5_library libraries[MOST_LIBRARIES];
static unsigned library_count;

const struct hdf5_library *hdf5_library_of(const void *function)
{
	const struct link_map *map = object_map_at(function);
	struct hdf5_library found;
	bool is_whole = map && real_find_in(map, "H5Dflush"); /* It came with 64-bit ids. */
	unsigned index = 0;

#define QUERY(type, name, parameters) \
	is_whole = is_whole && (found.name = real_find_in(map, #name));
	HDF5_QUERIES(QUERY)
#undef QUERY
	if (!is_whole)
		return NULL;
	found.H5Dget_chunk_storage_size = real_find_in(map, "H5Dget_chunk_storage_size");

	process_lock();
	while (index < library_count && memcmp(&libraries[index], &found, sizeof found) != 0)
		index++;
	if (index == library_count && index < MOST_LIBRARIES)
		libraries[library_count++] = found;
	process_unlock();
	return index < MOST_LIBRARIES ? &libraries[index] : NULL;
}
