#include "wrappers/pthread/origin.h"

enum origin origin_of(const void *function)
{
	struct loaded_object glibc;

	return object_at(real_find("pthread_getconcurrency"), &glibc) &&
			       (uintptr_t)function - glibc.start < glibc.end - glibc.start
		       ? ORIGIN_GLIBC
		       : ORIGIN_OTHER;
}
