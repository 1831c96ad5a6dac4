/* The names that --counters takes, and whether this machine and user can have them. */
#pragma once

#include "shim/format.h"
#include "tools/job/options/options.h"

/* Fails for a name that libpfm does not know, giving the nearest. */
bool counter_find(const char *name, struct job_counter *counter, GError **error);

/* NULL if the counter can be opened, perhaps after it has been narrowed to user mode. Else the
 * cause and the remedy, for the caller to free. */
char *counter_obstacle(struct job_counter *counter);

/* Fills in the counters and `usage`. One that is denied is left out, and the user is told why. */
bool counters_read_options(const GArray *options, struct job_settings *settings, GError **error);
