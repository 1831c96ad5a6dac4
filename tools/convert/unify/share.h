/* Shares the pass over the events among a crew. Every member reads all definitions, and so arrives
 * at the same ids; each then converts some of the tracks, and the leader gathers what they left in
 * memory. A share is converted again by the leader if its helper failed, or met a definition that
 * only the events hold: the id that it gave that would mean nothing to the others. */
#pragma once

#include "tools/convert/core/model.h"

/* The paths of the leader's spools; none in a helper that has nothing to do. */
GPtrArray *share_spools(const struct convert_request *request);

/* Converts the tracks. In the leader, or with no crew, all are converted afterwards. */
void share_replay(struct conversion *conversion);
