/* `tracerun doctor`: what can be traced here, and the remedy where not. It prints to stdout. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* One line of the findings. */
void doctor_say(bool available, const char *subject, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Both return whether tracing is possible at all. */
bool doctor_examine_host(void);
bool doctor_examine_command(char **command);

/* Whether this installation has the module for an MPI ABI, such as "openmpi". */
bool doctor_has_mpi_module(const char *abi);
