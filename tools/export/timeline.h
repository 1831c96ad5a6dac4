/* Draws the selected part of a trace into a sink. */
#pragma once

#include "tools/export/sink.h"

/* Warns if the result is too much for a browser. */
bool timeline_export(const struct export_request *request, struct sink *sink, GError **error);
