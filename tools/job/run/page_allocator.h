/* Allocating a spool's pages costs as much as a third of an event. While a core is idle, a thread
 * of the launcher does that just ahead of the processes that fill large chunks. */
#pragma once

struct primer;

/* For this host's part of the job in `folder`. NULL if it cannot help, which does no harm. */
struct primer *primer_start(const char *folder);

/* NULL is ignored. */
void primer_stop(struct primer *primer);
