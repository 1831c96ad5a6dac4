/* What concerns no thread of the job, sensors and CPUs, goes to a process that stands for the host.
 */
#pragma once

#include "tools/convert/interfaces/collected/source.h"

/* Whether `process` ran where and while the source collected. */
bool source_covers(const struct source *source, const struct process *process);

/* The first that it covers, or NULL. */
struct process *source_first_process(const struct source *source);

/* In unify(): adds that process if it has anything to hold, and passes on the collector's notes. */
void host_add(struct source *source);

/* In prepare(): has it span the job's time on its host. */
void host_place(struct source *source);
