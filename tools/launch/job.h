/* A job's folder, DIR, from its creation until the spools in DIR/raw are gone. */
#pragma once

#include "tools/launch/plan.h"

/* Files in DIR/raw, beside the spools and each host's job file. */
#define JOB_KEY_FILE "key"       /* Tells this job from another, and raw/ from a user's folder. */
#define JOB_FILTER_FILE "filter" /* From filter_save(). */
#define JOB_KEEP_FILE "keep"     /* There after --keep-raw. */

/* Makes the folder for a new job, or joins the one that another rank has made. `program` goes into
 * a default name. Returns DIR, absolute, for the caller to free. */
char *job_start(const struct plan *plan, const char *program, GError **error);

/* Adds this host to the running job in `folder`. */
bool job_add_host(const char *folder, GError **error);

/* Reads a job file of `folder`. Returns false if the job is over. */
bool job_read_settings(const char *folder, struct job_settings *settings);

/* Adds the job's filter rules to `filter`. */
void job_read_filter(const char *folder, struct filter *filter);

/* DIR/raw/NAME, or DIR/raw if `name` is NULL; for the caller to free. */
char *job_path(const char *folder, const char *name);

/* Keeps other tracerun processes out of the folder until the result is closed. -1 on failure. */
int job_lock(const char *folder);

/* Ends the job, so that no process joins or converts it again, and removes the spools if asked. */
void job_close(const char *folder, bool remove_spools);
