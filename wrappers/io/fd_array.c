#include "wrappers/io/fd_array.h"

#include <sys/mman.h>

void fd_array_add_page(struct fd_array *array, unsigned page, size_t entry_size)
{
	size_t size = FD_PAGE_ENTRIES * entry_size;
	char *entries = page < FD_PAGES ? memory_map(size) : NULL, *none = NULL;

	if (entries && !__atomic_compare_exchange_n(&array->pages[page], &none, entries, false,
						    __ATOMIC_RELEASE, __ATOMIC_RELAXED))
		memory_unmap(entries, size);
}

void fd_array_clear(struct fd_array *array, size_t entry_size)
{
	size_t size = FD_PAGE_ENTRIES * entry_size;

	/* Dropping the pages spares a forked child from copying them. */
	for (unsigned page = 0; page < FD_PAGES; page++)
		if (array->pages[page] && SYS(madvise, array->pages[page], size, MADV_DONTNEED))
			memset(array->pages[page], 0, size);
}
