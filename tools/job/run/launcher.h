/* Runs a command under the tracer. */
#pragma once

#include "tools/job/options/plan.h"

/* Returns the command's exit status, or dies of the same signal, once the archive is written. */
int launch(const struct plan *plan, char **command);
