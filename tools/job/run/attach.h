/* `tracerun attach`: a job whose spools are written from outside its processes. */
#pragma once

#include "tools/job/options/plan.h"

/* Watches the processes that `words` number for `duration_ns`, or if that is 0 until they end or we
 * are interrupted, and leaves their archive. */
bool attach(const struct plan *plan, char *const *words, uint64_t duration_ns, GError **error);
