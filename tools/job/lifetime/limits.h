#pragma once

#include <glib.h>
#include <stdbool.h>

/* A launcher that ran out of memory would take the command's exit status with it. */
bool limits_leave_memory(GError **error);

/* Undoes the limits and the binding to a core that were meant for the traced program. */
void limits_lift(void);
