#include "wrappers/mpi/module/library.h"

#include <dlfcn.h>

static void *handle;

void library_attach(void *library)
{
	__atomic_store_n(&handle, library, __ATOMIC_RELAXED);
}

/* Our own dlsym() would give the wrapper. */
__attribute__((cold, noinline)) void *library_function(const char *name)
{
	return REAL(dlsym)(__atomic_load_n(&handle, __ATOMIC_RELAXED), name);
}

/* If the executable has a copy of an object, that is the one in use. */
__attribute__((cold, noinline)) void *library_object(const char *name)
{
	return dlsym(RTLD_DEFAULT, name) ?: library_function(name);
}
