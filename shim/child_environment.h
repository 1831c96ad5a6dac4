/* The variables that pass tracing on to a new program: LD_PRELOAD, JOB_VARIABLE, and those that
 * lead CUDA and NVTX to us. */
#pragma once

#include <stddef.h>

/* The pointers of room that environment_complete() needs; 0 if it would change nothing. */
size_t environment_room(char *const *environment);

/* Returns `environment`, or a copy in `room` that has what was missing. */
char *const *environment_complete(char *const *environment, char **room);

struct lent_environment {
	char **own, **lent;
	size_t size;
};

/* Completes `environ` itself, for a program that libc starts on its own. */
struct lent_environment environment_lend(void);

/* Undoes that, unless another thread has changed the environment since. */
void environment_take_back(struct lent_environment loan);
