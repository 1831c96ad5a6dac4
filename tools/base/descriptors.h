/* This process's file descriptors. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/resource.h>

enum {
	/* Three locks, the launcher's spool, and two for what is being read or removed. */
	DESCRIPTORS_FOR_JOB = 6,
	DESCRIPTORS_PER_THREAD = 2,
	DESCRIPTORS_PER_MODULE = 4, /* While it is opened, with its debug files. */
	DESCRIPTORS_TO_CONVERT = DESCRIPTORS_PER_THREAD + DESCRIPTORS_PER_MODULE + 1,
};

/* Fills the place of a closed stdin, stdout or stderr, so that no file takes it and then gets a
 * message. Using it still fails, and it is closed again in any program that is started. */
void descriptors_guard_standard(void);

void descriptors_close_from(int first);

/* Raises the soft limit on their number to the hard one. Returns the limits as they were. */
struct rlimit descriptors_lift_limit(void);

/* How many more can be opened now, counting up to `most`. */
unsigned descriptors_spare(unsigned most);

/* With too few, a file that cannot be opened would be taken for one that is not there. */
bool descriptors_suffice(unsigned needed, GError **error);

/* How many of `wanted` threads can convert side by side. Each has a spool and a file of the archive
 * open, and most descriptors are left for the programs and libraries that names come from. */
unsigned descriptors_for_threads(unsigned wanted);
