/* Runs the program's SA_ONSTACK handlers where they would run untraced. The kernel builds a
 * signal's frame on the lent stack, so each is entered through a stub that moves the frame. */
#pragma once

/* Takes over the handlers that the process has, and from now on those that it installs. */
void handlers_start(void);
