/* Puts into words what does not scale. */
#pragma once

#include "tools/analyse/runs/scaling.h"

/* Of struct finding, whose ranks and moments are those of `scaling->analysis`. */
GArray *scaling_findings(const struct scaling *scaling);

/* The caller frees it. */
char *scaling_verdict(const struct scaling *scaling);
