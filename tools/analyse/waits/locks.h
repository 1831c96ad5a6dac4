/* Locks: how long they were held and waited for, and who held them meanwhile. */
#pragma once

#include "tools/analyse/waits/lock.h"

struct locks *locks_new(struct run *run, struct dependencies *dependencies);
void locks_free(struct locks *locks);
void locks_add(struct locks *locks, const struct event *event);
/* Returns this side's lock for each of the sender's, by index. The caller unrefs that. */
GPtrArray *locks_share(struct locks *locks, struct share *share);
bool locks_finish(struct locks *locks, GError **error);

/* The latest lock that the thread being read has taken and still holds, or NULL. */
const struct lock *locks_innermost(const struct locks *locks, const struct location *thread);

struct lock_holder {
	const struct lock *lock;   /* NULL if the trace has no such lock. */
	const struct place *place; /* Where it was taken. NULL if nobody is known to hold it. */
	uint32_t location;
};

/* Once finished: who held a process's lock of pthreads as the trace ended. */
struct lock_holder locks_last_holder(const struct locks *locks, const struct process *process,
				     uint32_t id);

/* Its symbol, or else its number and where it was first used. The caller frees it. */
char *lock_name(const struct lock *lock);
