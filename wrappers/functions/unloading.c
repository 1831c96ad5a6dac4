/* dlopen() is never wrapped: it takes its search path from its caller. */
#include "shim/shim.h"

#include <dlfcn.h>

SHIM_EXPORT int dlclose(void *handle)
{
	gate_begin_unloading();
	int result = REAL(dlclose)(handle);
	gate_end_unloading();
	return result;
}
