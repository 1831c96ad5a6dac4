/* Turns a job's spools into its archive, once its last process is gone. */
#pragma once

#include "tools/convert/convert.h"
#include "tools/job/lifetime/job_liveness.h"

/* Waits up to `patience` seconds for this host's processes to end, and a second for a newcomer's
 * spool. */
struct job_liveness finish_await(const char *folder, bool whole_launch, double patience);

/* For one who has just marked itself done. Converts with the job's own options if nobody is left,
 * and reports any failure. `failed` says that the others may be about to be killed. */
void finish_if_last(const char *folder, bool failed);

/* The same, and tells the user if others are left. `head_start` may be NULL. */
void finish_as_launcher(const char *folder, bool failed, bool quiet, struct head_start *head_start);

/* Undoes job_start(), for a process that could not join. Ranks leave the job to their peers. */
void finish_failed_start(const char *folder);

/* Waits like finish_await(), and then has the host leave the job, which brings its spools to
 * DIR/raw. */
struct job_liveness finish_host(const char *folder, bool whole_launch, double patience);

/* For one who has joined. If this host spools locally, one process stays behind to move the spools
 * should the others be killed. */
void finish_leave_keeper(const char *folder);

/* Converts with `request`, and ends the job. The spools stay if `keep_raw`, or unless those of all
 * ranks went into an archive in `folder`. The caller holds the lock. */
bool finish_convert(const char *folder, struct convert_request request, bool keep_raw, bool *whole,
		    GError **error);
