/* The consumer: a child of the launcher that works for a busy job on a core which the job leaves
 * idle. It allocates the spools' pages ahead of need, converts what they hold so far, and at the
 * end finishes the job. The job never waits for it, and loses nothing if it dies. */
#pragma once

#include <stdbool.h>

struct consumer;

/* NULL if none could help this job. The other functions accept that too. */
struct consumer *consumer_new(const char *folder, bool quiet);

/* Starts the process once the job has recorded enough. Returns whether to ask again later. */
bool consumer_start_if_due(struct consumer *consumer);

/* Ends it and its work, and frees it. Call it before any other process can begin to convert. */
void consumer_dismiss(struct consumer *consumer);

/* Has it do finish_as_launcher(), and frees it. Returns whether it began to, and if so `*status` is
 * as from waitpid(). */
bool consumer_finish(struct consumer *consumer, bool failed, int *status);
