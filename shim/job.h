/* The job that this process belongs to. It is joined once, and forked children stay in it. */
#pragma once

#include "shim/format.h"
#include "shim/text.h"

/* Joins the job that the environment names, or has `tracerun` start one, and fills `settings`.
 * Returns false, the user having been told why, if the process must run untraced. */
bool job_join(void);

/* DIR, absolute. */
const char *job_folder(void);

/* Adds "DIR/raw/HOST" to `path`, or the same on local storage if the host spools there. */
void job_add_host_path(struct text *path);

/* Has spools go to DIR/raw from now on. Returns false if they already did. */
bool job_leave_local_storage(void);

const char *job_host(void);

/* JOB_VARIABLE's entry for children, or NULL if there is nothing to pass on. */
char *job_variable(void);

/* Takes `bytes` from the job's size limit, if they are left. */
bool job_take_bytes(uint64_t bytes);

/* Passes the request to the launcher, if one listens and the size limit is not near. */
void job_request_priming(struct prime_request request);
