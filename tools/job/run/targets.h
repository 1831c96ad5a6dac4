/* The processes that `tracerun attach` watches. */
#pragma once

#include "shim/format.h"
#include "tools/job/hosts/starter.h"

struct target {
	struct process_identity identity;
	struct starter_rank rank;
	uint64_t launch; /* Equal for the ranks of one. */
};

/* Of struct target: the processes that `words` number, with a job starter's ranks on this host in
 * its place. NULL if any of them cannot be watched. */
GArray *targets_find(char *const *words, GError **error);
