/* What to convert, and how. */
#pragma once

#include "shim/format.h"
#include "tools/base/ranks.h"
#include "tools/filter/filter.h"

/* What is left out of the archive. Zero leaves everything in. */
struct selection_rules {
	const struct filter *filter;
	uint32_t skipped_interfaces;
	uint32_t max_depth;
};

struct convert_request {
	const GPtrArray *spools; /* Paths. */
	const char *output;      /* A folder. An archive of tracerun's in it is replaced. */
	struct selection_rules rules;
	bool quiet;
	/* For a snapshot: whether that process is still running here. Else NULL. */
	bool (*is_running)(const struct spool_header *header);
	/* With that: whether this host can tell. */
	bool (*can_see)(const struct process_identity *identity);
	const struct ranks
		*ranks;    /* That convert together, or NULL. Only the leader gives spools. */
	bool *lacks_ranks; /* Unless NULL, set if an MPI rank left no spool. */
	struct head_start *head_start; /* Work that was done while the job ran, or NULL. */
};
