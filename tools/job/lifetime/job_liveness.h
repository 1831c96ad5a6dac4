/* Finds out whether a job still has processes. File locks cannot tell: an exec drops them. */
#pragma once

#include "shim/format.h"

#include <glib.h>

/* From the most certain to the least. */
enum job_activity {
	JOB_RUNNING,
	JOB_ON_OTHER_HOSTS, /* Processes that cannot be seen from here have not marked themselves
			       done. */
	JOB_LACKS_RANKS,    /* Some have not started yet, or never will. */
	JOB_HAS_NEWCOMER, /* A child or an exec has no spool: it is just starting, or not traceable.
			   */
	JOB_OVER,
};

struct job_liveness {
	enum job_activity activity;
	uint32_t pid; /* Of a process that is running. */
};

/* Looks at this host alone. The calling process does not count. Unless `whole_launch`, nor do those
 * that cannot be seen: for one who has seen the job starter end, they are over. */
struct job_liveness job_liveness_here(const char *folder, bool whole_launch);

/* For one whose host is idle: whether other hosts are busy, or ranks have yet to start. Only the
 * last host reads the spools of others. */
enum job_activity job_liveness_of_launch(const char *folder);

/* The pid of any process of the job that still exists on this host, done or not; else 0. */
uint32_t job_find_process(const char *folder);

/* Whether any of these spools is more than that of a launcher or a job starter. One that cannot be
 * read counts, so that a conversion reports it. */
bool job_has_traced_process(const GPtrArray *paths);

/* The same for a job that runs, where a spool without a header may yet become a job starter's. */
bool job_has_begun_to_trace(const GPtrArray *paths);
