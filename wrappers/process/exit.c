/* The ways out that run no exit handlers. */
#include "shim/shim.h"

#include <stdlib.h>
#include <unistd.h>

#define WRAP_EXIT(name)                       \
	SHIM_EXPORT void name(int status)     \
	{                                     \
		lifetime_exit(status, false); \
		REAL(name)(status);           \
		__builtin_unreachable();      \
	}

WRAP_EXIT(_exit)
WRAP_EXIT(_Exit)

SHIM_EXPORT void quick_exit(int status)
{
	lifetime_quick_exit(status);
	REAL(quick_exit)(status);
	__builtin_unreachable();
}

#ifdef __x86_64__
#define FIRST_QUICK_EXIT "GLIBC_2.10"
#else
#define FIRST_QUICK_EXIT "GLIBC_2.17"
#endif

/* The first version also runs the destructors of thread-local objects. */
SHIM_EXPORT void tracerun_first_quick_exit(int status);
SHIM_EXPORT void tracerun_first_quick_exit(int status)
{
	lifetime_quick_exit(status);
	REAL_VERSION(quick_exit, FIRST_QUICK_EXIT)(status);
}

EARLIER_VERSION(tracerun_first_quick_exit, quick_exit, FIRST_QUICK_EXIT);
CURRENT_VERSION(quick_exit, "GLIBC_2.24");
