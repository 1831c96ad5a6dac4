/* Turns spools into one OTF2 archive. */
#pragma once

#include "shim/format.h"
#include "tools/base/crew.h"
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
	struct crew
		*crew; /* Or NULL. A helper needs no spools, and writes no archive of its own. */
	bool *lacks_ranks; /* Unless NULL, set if an MPI rank left no spool. */
};

/* Unless quiet, it ends with a summary on stderr. Damaged spools give what they can and a message
 * each; `*whole` then becomes false. */
bool convert(const struct convert_request *request, bool *whole, GError **error);
