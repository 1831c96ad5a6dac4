/* Brings any number of fixed-size records to the ranks that are to sort them, in flat memory. */
#pragma once

#include "tools/base/ranks.h"
#include "tools/base/sorter.h"

struct router;

/* Records start with a struct sort_key, as for a sorter. */
struct router *router_new(const struct ranks *ranks, size_t record_bytes);
void router_free(struct router *router);

/* Copies `record`. It involves no other rank. */
void router_add(struct router *router, uint32_t to, const void *record);

/* For all ranks at once. Returns this rank's records, which stay the router's. */
struct sorter *router_deliver(struct router *router);

/* Whether the scratch files have worked. Ask after the last record was taken. */
bool router_check(const struct router *router, GError **error);
