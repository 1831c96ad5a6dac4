/* Makes the folder of a new job, or finds that of one which has begun. */
#pragma once

#include "tools/job/lifetime/job.h"

/* Makes the folder for a new job, or finds the one that another rank has made. `program` goes into
 * a default name. Returns DIR, absolute, for the caller to free. What --force replaces is only set
 * aside: see earlier_trace.h. */
char *job_start(const struct plan *plan, const char *program, GError **error);

/* Checks that `folder` holds the job that is described. If it is on a file system that this host
 * does not share, it makes a folder of its own at the same path. */
bool job_reach(const char *folder, const struct job_description *description, const char *filter,
	       GError **error);
