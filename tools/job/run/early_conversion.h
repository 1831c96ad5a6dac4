/* The consumer's thread that gives the conversion a head start. It has the lowest priority, so it
 * yields at once to a job that wants its core back. */
#pragma once

#include "tools/convert/head_start.h"

struct early_conversion;

/* NULL if the job's spools are not converted where they lie. The other functions accept that too.
 */
struct early_conversion *early_conversion_new(const char *folder);

/* Lets it work on the calling thread's CPUs, or has it rest. */
void early_conversion_allow(struct early_conversion *early, bool may_work);

/* Ends the thread, and gives its head start or NULL. Returns false if others' work starves it: the
 * process should then end, and leave the job to another. */
bool early_conversion_stop(struct early_conversion *early, struct head_start **head_start);

/* After that: removes what no conversion has taken over. */
void early_conversion_clean_up(struct early_conversion *early);
