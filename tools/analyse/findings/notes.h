/* What the trace lacks, in plain words. */
#pragma once

#include "tools/analyse/findings/results.h"

/* Sentences. The caller unrefs the list. */
GPtrArray *notes_of(const struct results *results);
