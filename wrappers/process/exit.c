/* The ways out that run no exit handlers. */
#include "shim/lifetime.h"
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
