/* What a folder already holds when a job or an archive is to go there.
 *
 * --force first only sets the earlier trace aside, so that a command which cannot start costs
 * nothing. The caller holds the job's lock unless a function says otherwise. */
#pragma once

#include "tools/job/lifetime/lock.h"

/* Fails if the job in `folder` is known to be running. It needs no lock. */
bool earlier_job_has_ended(const char *folder, GError **error);

/* Refuses a folder that has a job which may be running, others' files in the way, or any trace
 * unless `force`. Otherwise it sets aside what is there. */
bool earlier_trace_set_aside(const char *folder, bool force, GError **error);

/* It needs no lock. */
bool earlier_trace_is_aside(const char *folder);

/* Removes what was set aside, if anything. */
void earlier_trace_discard(const char *folder);

/* Puts it back, once the new job's raw/ is gone. Returns whether there was anything. */
bool earlier_trace_restore(const char *folder);

/* Checks, makes and locks the folder for an archive that is not a job's own. `*lock` is for the
 * caller to release, even after a failure. */
bool earlier_trace_take_output(const char *folder, bool force, struct lock **lock, GError **error);
