/* Allocating a spool's pages costs as much as a third of an event. While a core is idle, a thread
 * of the launcher does that just ahead of the processes that fill large chunks. */
#pragma once

struct page_allocator;

/* For this host's part of the job in `folder`. NULL if it cannot help, which does no harm. */
struct page_allocator *page_allocator_start(const char *folder);

/* NULL is ignored. */
void page_allocator_stop(struct page_allocator *allocator);
