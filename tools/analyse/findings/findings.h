/* The largest losses of time, in plain words. */
#pragma once

#include "tools/analyse/findings/finding.h"
#include "tools/analyse/findings/results.h"

/* A sorted list. The caller unrefs it. */
GArray *findings_of(const struct results *results);

/* Adds copies of `findings` to a list, as those of `launch`, and sorts it. */
void findings_append(GArray *list, const GArray *findings, uint32_t launch);

/* One sentence on the run that has these findings. The caller frees it. */
char *findings_verdict(const struct run *run, const GArray *findings);
