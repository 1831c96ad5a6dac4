#include "wrappers/gpu/opencl_library.h"

static bool find_functions(const void *neighbour, struct opencl_library *library)
{
	const struct link_map *map = object_map_at(neighbour);
	bool is_whole = map;

#define FUNCTION(type, name) is_whole = is_whole && (library->name = real_find_in(map, #name));
	OPENCL_FUNCTIONS(FUNCTION)
#undef FUNCTION
	return is_whole;
}

const struct opencl_library *opencl_library_of(const void *function)
{
	struct opencl_library found, *kept;

	if (!find_functions(function, &found) || !(kept = arena_take(sizeof *kept)))
		return NULL;
	*kept = found;
	return kept;
}

bool opencl_library_is_loaded(const struct opencl_library *library)
{
	struct opencl_library found;

	return find_functions(library->clGetEventInfo, &found) &&
	       memcmp(&found, library, sizeof found) == 0;
}
