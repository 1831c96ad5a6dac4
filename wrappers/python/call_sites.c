/* A call that the interpreter or an extension module makes has a line of Python as its site. */
#include "wrappers/python/frames.h"

enum {
	/* A frame takes 0.1 to 1 microsecond. A long call gets its whole stack. */
	FARTHEST_FRAME = 6
};

static bool works_for_python(const void *site)
{
	struct loaded_object object;

	if (!interpreter_is_known() || objects_include_valgrind())
		return false;
	return interpreter_holds((uintptr_t)site) ||
	       (object_at(site, &object) &&
		(strstr(object.name, ".cpython-") || strstr(object.name, ".abi3.so")));
}

/* The innermost line that is no library's, if one is near; else the innermost of all. */
static place_t current_line(void)
{
	struct python_walk walk;
	struct python_frame frame;
	place_t innermost = 0;

	if (!python_walk_begin(&walk, true))
		return 0;
	for (int left = FARTHEST_FRAME; left && python_walk_next(&walk, &frame); left--) {
		if (frame.line && !frame.is_library)
			return frame.line;
		innermost = innermost ?: frame.line;
	}
	return innermost;
}

static void name_call_sites(void)
{
	static const struct script_sites sites = { works_for_python, current_line };

	script_sites = &sites;
}
SHIM_HOOK(HOOK_PROCESS_START, name_call_sites);
