/* A process's heap accounts, as the properties that tools/otf2/vocabulary.h describes. */
#pragma once

#include "shim/format/observations.h"
#include "tools/convert/core/model.h"

/* `sites` holds struct heap_site_definition. Those with the same lines of the program are merged.
 */
void heap_describe(struct process *process, const struct heap_definition *heap,
		   const GArray *sites);
