/* A job's folder, DIR, from its creation until the spools in DIR/raw are gone. */
#pragma once

#include "tools/job/lifetime/lock.h"
#include "tools/job/options/plan.h"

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
	bool clock_chosen, force, no_convert, made_folder;
	bool is_host_local;          /* The folder stands in for one that this host cannot see. */
	char origin[HOST_NAME_SIZE]; /* The host that started the job. */
	char spool_dir[PATH_MAX];    /* Or "". */
};

/* Whether DIR/raw is a job's, and not a user's folder of that name. */
bool job_has_raw_folder(const char *folder);

/* Whether nobody has ended the job yet. Its processes may all be dead. */
bool job_is_open(const char *folder);

/* Whether removing the spools has begun, so that those which are left mean nothing. */
bool job_is_discarded(const char *folder);

/* The process that has made a job holds it until its command ends or it dies. Unlike a pid, that
 * shows on other hosts, and before there is any spool. */
void job_hold(const char *folder);
void job_let_go(void);
bool job_is_held(const char *folder);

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

/* The file appears whole or not at all, and replaces none that is not tracerun's. */
bool job_write_file(const char *path, const void *data, size_t size, GError **error);

/* Keeps other tracerun processes from starting or converting a job in the folder. */
struct lock *job_lock(const char *folder);

/* The same, but fails if it would have to wait. */
bool job_try_lock(const char *folder, struct lock **lock, GError **error);

/* Ends the job, so that no process joins or converts it again. Unless `used_spools` is NULL, it
 * also removes tracerun's files from DIR/raw, provided that there are no spools but those. */
void job_close(const char *folder, const GPtrArray *used_spools);
