/* Allocates a spool's next pages just before its process needs them. */
#pragma once

#include "shim/format.h"

/* `folder` holds the spools' raw/. It changes no byte, so a request that is stale or races with the
 * process is harmless. */
void page_allocator_serve(const char *folder, struct prime_request request);
