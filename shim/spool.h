/* This process's spool. No descriptor stays open: the mapping's spare last page grows into each
 * new chunk, which works after chdir, chroot and setuid. */
#pragma once

#include "shim/api.h"
#include "shim/format.h"

/* NULL while this process has no spool. */
extern struct spool_header *spool_header;

/* The header of the parent's spool, if this process knows it; else NULL. */
extern struct spool_header *parent_spool_header;

/* Under the process's lock, while the process has one thread. Returns 0 or a negative errno. */
int spool_open(uint32_t flags);

size_t spool_page_size(void);

/* A zeroed chunk whose pages are in memory, with `header` but for its size: from `least` bytes up
 * to about `header.size`. NULL once recording has stopped. Call it with signals blocked. */
struct chunk_header *spool_take(struct chunk_header header, size_t least);

/* Zeroed pages for chunks, from `least` bytes on; `*size` says how many. NULL if there is no room.
 */
char *spool_take_area(size_t least, size_t *size);

/* Starts a chunk of `size` bytes in such an area. */
void spool_publish(struct chunk_header *chunk, struct chunk_header header, size_t size);

bool spool_has_stopped(void);

/* Whether chunks are kept small, to spare the program's address space. */
bool spool_is_frugal(void);

/* Empties a chunk and gives it the new `header`, with its old size. Returns false on failure. */
bool spool_reuse(struct chunk_header *chunk, struct chunk_header header);

/* Takes a chunk out of memory. Its address stays good for a writer that a signal interrupted. */
void spool_rest(struct chunk_header *chunk);

/* Unmaps a chunk that nothing will write to again. */
void spool_release(struct chunk_header *chunk);

/* Stores a new clock pair. */
void spool_note_clock(void);

void spool_count_loss(uint64_t events);

/* Sets an enum spool_flag. */
void spool_set_flag(uint32_t flag) SHIM_API(spool_set_flag);
