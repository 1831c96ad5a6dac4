/* This host's part in a job. The host is busy from its first process until its last has ended and
 * its spools are in DIR/raw; only then is its job file in DIR/raw/hosts. It may become busy again.
 */
#pragma once

#include "shim/format.h"
#include "tools/job/lifetime/lock.h"

/* Keeps this host's other tracerun processes from joining or leaving. */
struct lock *host_lock(const char *folder);

/* Makes this host busy, and gives its job file. The caller holds the host's lock. */
bool host_join(const char *folder, struct job_file *job, GError **error);

/* Moves this host's spools to DIR/raw if they are elsewhere, and makes it idle. Returns false, with
 * or without an error, if some had to stay. The caller holds the host's lock. */
bool host_leave(const char *folder, GError **error);

/* The folder on local storage that holds this host's raw/ for now, or NULL. The caller frees it. */
char *host_local_folder(const char *folder);

/* The job file that this host's processes map, for the caller to free. */
char *host_job_file(const char *folder);

/* The paths of the spools that processes of this host may be writing, and perhaps a few more. */
GPtrArray *host_spools(const char *folder);

/* The paths of all of the job's spools that can be read from here. */
GPtrArray *host_reachable_spools(const char *folder);

/* Whether any host is busy, or any but this one. */
bool hosts_are_busy(const char *folder);
bool hosts_others_are_busy(const char *folder);

/* Waits for other hosts to move their spools, until none has made progress for `patience`
 * seconds. */
void hosts_await_spools(const char *folder, double patience);

/* Tells the user of other hosts that still hold spools. Returns whether there are any. */
bool hosts_report_held_spools(const char *folder);

/* Makes idle all hosts that hold no spools, so that no process joins a job that is over. */
void hosts_dismiss(const char *folder);
