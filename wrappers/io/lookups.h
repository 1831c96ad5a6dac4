/* Says which file a metadata call was about. */
#pragma once

#include "wrappers/io/wrapper.h"

/* After span_returned(). `path` is seen from the descriptor `folder`, which may be AT_FDCWD. If it
 * is NULL or empty, the call was about `folder` itself. Keeps errno. */
void lookup_put_path(struct span *span, int folder, const char *path, bool failed);
