/* The ranks that left no spool. */
#pragma once

#include "tools/convert/core/model.h"

/* Names them to the user, in the archive and in the request. For after layout_number(). */
void missing_report(struct conversion *conversion);
