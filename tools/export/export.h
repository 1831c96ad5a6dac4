/* A trace in the formats of other tools. Each export streams: one location at a time. */
#pragma once

#include "tools/base/output.h"
#include "tools/otf2/read/selection.h"

struct export_request {
	struct trace *trace;
	const struct selection *selection; /* Bound to the trace. */
	const char *path;                  /* A file or OUTPUT_TO_STDOUT; for optrack, a folder. */
	bool force;                        /* Replace the logs in that folder. */
};

/* Each tells the user what the format or its viewers cannot hold. */
bool export_json(const struct export_request *request, GError **error);
bool export_perfetto(const struct export_request *request, GError **error);
bool export_folded(const struct export_request *request, GError **error);
bool export_optrack(const struct export_request *request, GError **error);
