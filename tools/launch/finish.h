/* Turns a job's spools into its archive, once its last process is gone. */
#pragma once

#include "tools/convert/convert.h"
#include "tools/launch/census.h"

/* Waits up to `patience` seconds for the job to be over, and a second for a newcomer's spool. */
struct census finish_await(const char *folder, bool whole_launch, double patience);

/* For one who has just marked itself done. Converts with the job's own options if nobody is left,
 * and reports any failure. `failed` says that a job starter is about to kill the other ranks. */
enum job_activity finish_if_last(const char *folder, bool failed);

/* Converts DIR/raw with `request`, whose spools it fills in, and ends the job. The spools stay if
 * `keep_raw`, or unless all of them went into an archive in `folder`. The caller holds the lock. */
bool finish_convert(const char *folder, struct convert_request request, bool keep_raw, bool *whole,
		    GError **error);

/* Undoes the limits and the binding to a core that were meant for the traced program. */
void finish_lift_limits(void);
