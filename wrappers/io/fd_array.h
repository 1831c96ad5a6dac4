/* An array with an entry for each descriptor. It is mapped a page at a time and never moves, so
 * any thread or signal handler may use it without a lock. */
#pragma once

#include "shim/shim.h"

enum {
	FD_PAGE_ENTRIES = 2048,
	FD_PAGES = 512, /* Up to Linux's default ceiling of 2^20 descriptors. */
};

struct fd_array {
	char *pages[FD_PAGES];
};

void fd_array_add_page(struct fd_array *array, unsigned page, size_t entry_size);

/* The entry if its page exists, or NULL. */
SHIM_INLINE void *fd_array_peek(struct fd_array *array, int fd, size_t entry_size)
{
	unsigned page = (unsigned)fd / FD_PAGE_ENTRIES;
	char *entries =
		page < FD_PAGES ? __atomic_load_n(&array->pages[page], __ATOMIC_ACQUIRE) : NULL;

	return likely(entries) ? entries + (unsigned)fd % FD_PAGE_ENTRIES * entry_size : NULL;
}

/* The entry, all zero at first. NULL if `fd` is out of range or memory has run out. */
SHIM_INLINE void *fd_array_at(struct fd_array *array, int fd, size_t entry_size)
{
	void *entry = fd_array_peek(array, fd, entry_size);

	if (likely(entry))
		return entry;
	fd_array_add_page(array, (unsigned)fd / FD_PAGE_ENTRIES, entry_size);
	return fd_array_peek(array, fd, entry_size);
}

/* Zeroes every entry. */
void fd_array_clear(struct fd_array *array, size_t entry_size);
