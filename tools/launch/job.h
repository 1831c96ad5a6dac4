/* A job's folder, DIR, from its creation until the spools in DIR/raw are gone. */
#pragma once

#include "tools/launch/lock.h"
#include "tools/launch/plan.h"

#include <limits.h>

/* Files in DIR/raw, beside the spools and the hosts' job files. */
#define JOB_KEY_FILE "key"       /* Tells this job from another, and raw/ from a user's folder. */
#define JOB_FILTER_FILE "filter" /* From filter_save(). */
#define JOB_KEEP_FILE "keep"     /* There after --keep-raw. */
#define JOB_DESCRIPTION_FILE "description" /* There until the job is over. */

/* The options as they were given, from which each host makes its own job file. */
struct job_description {
	char version[32];
	uint64_t id;
	struct job_settings settings;
	struct collection_settings collection;
	bool clock_chosen, force, no_convert;
	bool outpost;                /* The folder stands in for one that this host cannot see. */
	char origin[HOST_NAME_SIZE]; /* The host that started the job. */
	char spool_dir[PATH_MAX];    /* Or "". */
};

/* Makes the folder for a new job, or finds the one that another rank has made. `program` goes into
 * a default name. Returns DIR, absolute, for the caller to free. */
char *job_start(const struct plan *plan, const char *program, GError **error);

/* Checks that `folder` holds the job that is described. If it is on a file system that this host
 * does not share, it makes an outpost at the same path. */
bool job_reach(const char *folder, const struct job_description *description, const char *filter,
	       GError **error);

/* Returns false if the job is over. */
bool job_read_description(const char *folder, struct job_description *description);

/* How much of a description is in use. */
size_t job_description_size(const struct job_description *description);

/* Adds the job's filter rules to `filter`. */
void job_read_filter(const char *folder, struct filter *filter);

/* DIR/raw/NAME, or DIR/raw if `name` is NULL; for the caller to free. */
char *job_path(const char *folder, const char *name);

/* The text of DIR/raw/NAME, for the caller to free; or NULL. */
char *job_read_text(const char *folder, const char *name);

/* The file appears whole or not at all, and takes the place of any link. */
bool job_write_file(const char *path, const void *data, size_t size, GError **error);

/* Keeps other tracerun processes from starting or converting a job in the folder. */
struct lock *job_lock(const char *folder);

/* Ends the job, so that no process joins or converts it again, and removes the spools if asked. */
void job_close(const char *folder, bool remove_spools);
