/* What converters tell each other about their processes. Each reads only its own share of the
 * spools, and knows the other processes in outline. All converters call these, in this order. */
#pragma once

#include "tools/convert/core/model.h"
#include "tools/convert/unify/definitions.h"

/* Deals out the leader's spools. Returns the paths of this converter's. */
GPtrArray *share_spools(const struct convert_request *request);

/* Fills `everyone` and `placeholders` from the processes that each converter has `opened`. */
void share_headers(struct conversion *conversion, const GPtrArray *opened);

/* Gives every process its `job_definitions`. */
void share_definitions(struct conversion *conversion);

/* Gives every process its end and its number of tracks. */
void share_extents(struct conversion *conversion);

/* Tells the leader what came of each process: its tracks, notes and properties. */
void share_results(struct conversion *conversion, const struct id_tables *tables);
