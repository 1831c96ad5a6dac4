/* Turns spools into one OTF2 archive. */
#pragma once

#include "tools/convert/core/request.h"

/* Unless quiet, it ends with a summary on stderr. Damaged spools give what they can and a message
 * each; `*whole` then becomes false. With ranks, all call it, and the leader's result counts. */
bool convert(const struct convert_request *request, bool *whole, GError **error);
