/* Records which CPUs a thread may run on, so that the report can say when threads shared them. */
#pragma once

#include "shim/shim.h"

/* Call before each sample. It looks now and then, and records only a change. */
void affinity_record(struct stream *stream, uint64_t time);
