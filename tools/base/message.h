/* What the tools tell the user on stderr, and the errors that travel up to be told once. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Prints "tracerun: TEXT" as one line. Control bytes in TEXT are shown escaped. */
void message(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Sets `error` to a text that names the object, the cause and the remedy. Returns false. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
