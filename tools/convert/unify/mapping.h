/* Unifies the ids of several converters. The leader adds the others' definitions to its own, and
 * each of them gives its locations OTF2's mapping tables from its ids to the leader's. */
#pragma once

#include "tools/convert/core/model.h"
#include "tools/convert/unify/registry.h"

/* For all converters, after their events. Fills `tables`, which stay empty in the leader. */
void mapping_unify(struct conversion *conversion, struct id_tables *tables);
