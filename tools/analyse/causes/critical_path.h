/* The chain of work that set the length of the run: walking back from the end, it stays on a thread
 * until that thread had to wait, and then moves to the thread that it waited for. */
#pragma once

#include "tools/analyse/analysis.h"

struct critical_path *critical_path_new(struct analysis *analysis);
void critical_path_free(struct critical_path *path);

/* `location` could not go on before `time`, because of what `cause` did until `cause_time`. */
void critical_path_depend(struct critical_path *path, uint32_t location, uint64_t time,
			  uint32_t cause, uint64_t cause_time);

/* Adds the `critical` times of threads and call paths. Reads the threads on the path again. */
bool critical_path_finish(struct critical_path *path, GError **error);

uint64_t critical_path_length(const struct critical_path *path);
