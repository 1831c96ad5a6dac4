/* The one contract between the traced process and the tools: what lies in DIR/raw.
 *
 * Stored spools must stay readable. Give a new record a new kind, add fields only at the end of a
 * payload, and never reuse a number. Each interface keeps its records in a header of its own under
 * format/, which its wrappers and its translator include. */
#pragma once

#include "shim/format/clock.h"
#include "shim/format/core.h"
#include "shim/format/job.h"
#include "shim/format/record.h"
#include "shim/format/spool.h"
