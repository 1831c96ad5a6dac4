/* Opens an OTF2 archive from any writer for reading. */
#pragma once

#include "tools/otf2/read/model.h"

/* `path` is an anchor file, or a folder that holds one. Returns NULL and sets `error` if it is
 * missing, foreign, truncated, or not converted yet. */
struct trace *trace_open(const char *path, GError **error);
void trace_close(struct trace *trace);

/* The trace's one copy of `text`, which is the pointer that its events have for it. */
const char *trace_text(const struct trace *trace, const char *text);
