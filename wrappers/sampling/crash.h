/* Takes the stack at a signal that is about to end the process. A handler stands in for the default
 * action of those that a fault raises, and the program is shown the default. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <ucontext.h>

void crash_start(void (*on_crash)(const ucontext_t *context));

/* Call once the program has changed a signal's action, perhaps back to the default. */
void crash_watch(int number);

bool crash_is_handler(const void *handler);

/* Turns an action that has that handler into the default that it replaced. */
void crash_show_default(int number, struct sigaction *shown);
