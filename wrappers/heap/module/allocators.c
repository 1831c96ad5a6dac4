/* The module that --heap preloads. It stands in front of whichever allocator the program has; C++'s
 * new and Fortran's allocate come through malloc(). */
#include "shim/shim.h"
#include "wrappers/heap/allocator.h"
#include "wrappers/heap/heap.h"

#include <link.h>
#include <malloc.h>
#include <stdlib.h>

/* REAL() would find this module's own definition if it were preloaded after libshim.so. */
#define NEXT(function)                                                    \
	({                                                                \
		static void *next;                                        \
		void *found = __atomic_load_n(&next, __ATOMIC_RELAXED);   \
                                                                          \
		if (unlikely(!found)) {                                   \
			found = real_find_after(_DYNAMIC, #function);     \
			__atomic_store_n(&next, found, __ATOMIC_RELAXED); \
		}                                                         \
		(__typeof__(&function))found;                             \
	})

/* A sanitizer allocates while it sets itself up, when the recorder cannot yet call libc. And its
 * reports must show the program as the caller, so each call is passed on by a jump. */
static bool is_sanitized(void)
{
	static enum {
		NOT_KNOWN,
		NO,
		YES
	} answer;

	if (unlikely(__atomic_load_n(&answer, __ATOMIC_RELAXED) == NOT_KNOWN))
		__atomic_store_n(&answer,
				 real_find_after(_DYNAMIC, SANITIZER_ALLOCATOR_SYMBOL) ? YES : NO,
				 __ATOMIC_RELAXED);
	return __atomic_load_n(&answer, __ATOMIC_RELAXED) == YES;
}

#define WRAP_ALLOCATOR(name, parameters, arguments, bytes) \
	SHIM_EXPORT void *name parameters                  \
	{                                                  \
		if (is_sanitized())                        \
			return NEXT(name) arguments;       \
                                                           \
		void *address = NEXT(name) arguments;      \
                                                           \
		heap_allocated(address, bytes, CALL_SITE); \
		return address;                            \
	}

WRAP_ALLOCATOR(malloc, (size_t size), (size), size)
WRAP_ALLOCATOR(calloc, (size_t count, size_t size), (count, size), (count * size))
WRAP_ALLOCATOR(aligned_alloc, (size_t alignment, size_t size), (alignment, size), size)
WRAP_ALLOCATOR(memalign, (size_t alignment, size_t size), (alignment, size), size)
WRAP_ALLOCATOR(valloc, (size_t size), (size), size)
WRAP_ALLOCATOR(pvalloc, (size_t size), (size), size)

SHIM_EXPORT int posix_memalign(void **address, size_t alignment, size_t size)
{
	if (is_sanitized())
		return NEXT(posix_memalign)(address, alignment, size);

	int error = NEXT(posix_memalign)(address, alignment, size);

	if (!error)
		heap_allocated(*address, size, CALL_SITE);
	return error;
}

SHIM_EXPORT void *realloc(void *old, size_t size)
{
	if (is_sanitized())
		return NEXT(realloc)(old, size);

	struct block block = heap_withdraw(old);
	void *address = NEXT(realloc)(old, size);

	if (address || !size)
		heap_freed(block);
	else
		heap_kept(block);
	heap_allocated(address, size, CALL_SITE);
	return address;
}

SHIM_EXPORT void free(void *address)
{
	if (!is_sanitized())
		heap_freed(heap_withdraw(address));
	NEXT(free)(address);
}
