/* What a trace says about a run.
 *
 * Ranks are comparable only within an MPI launch. So where a trace holds more than one launch and
 * nothing else, each is read again on its own for its findings and its critical path, and so is
 * what ran outside them all. */
#pragma once

#include "tools/analyse/parts.h"
#include "tools/base/ranks.h"

struct analysis {
	struct launches *launches;
	struct parts parts;

	/* NULL at ANALYSE_PROFILE: */
	GArray *findings;   /* struct finding */
	GArray *path_steps; /* struct path_step */
};

/* `trace` and `selection` must outlive the result. NULL on failure. `ranks`, which may be NULL,
 * share the reading short of ANALYSE_TIMELINE; all but the leader get NULL. */
struct analysis *analysis_run(struct trace *trace, const struct selection *selection,
			      enum analysis_level level, const struct ranks *ranks, GError **error);
void analysis_free(struct analysis *analysis);
