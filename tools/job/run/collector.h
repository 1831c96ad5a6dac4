/* A host's collector: the one process that takes kernel events and reads sensors for all of a job's
 * processes there. The first to need it starts it. It ends when it is told to, or by itself within
 * a second of the job's end on that host. */
#pragma once

#include "tools/job/lifetime/placeholder_spool.h"

/* Returns once the placeholder's process and all that it will start are being followed, having told
 * the user of what cannot be had. Does nothing unless the job asks for a collector. */
void collector_join(const char *folder, const struct placeholder *placeholder);

/* Returns once the spool of this host's collector is complete, if there is one. */
void collector_stop(const char *folder);
