#include "tools/base/message.h"

#include "tools/base/text.h"

#include <stdio.h>

void message(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *raw = g_strdup_vprintf(format, args);
	va_end(args);

	g_autofree char *shown = text_printable(raw);
	fprintf(stderr, "tracerun: %s\n", shown);
}

bool fail(GError **error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_propagate_error(
		error, g_error_new_valist(g_quark_from_static_string("tracerun"), 0, format, args));
	va_end(args);
	return false;
}
