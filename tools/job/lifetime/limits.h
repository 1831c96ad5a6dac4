#pragma once

/* Undoes the limits and the binding to a core that were meant for the traced program. */
void limits_lift(void);
