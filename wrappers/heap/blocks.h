/* The blocks that are allocated now, by address. Any thread may call in, but not from a signal
 * handler that interrupted one of these. */
#pragma once

#include "shim/format/observations.h"

struct block {
	uintptr_t address;
	size_t size;
	struct heap_site_definition *site; /* NULL if there is no such block. */
};

/* Starts empty, in a new process. Returns false for lack of memory, as blocks_add() does. */
bool blocks_reset(void);

/* A block that was at that address is stored in `replaced`: its free went unseen. */
bool blocks_add(struct block block, struct block *replaced);

struct block blocks_remove(uintptr_t address);
