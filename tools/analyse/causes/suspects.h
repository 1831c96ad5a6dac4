/* The functions that have enough of the critical path to be a cause, each with all the work in and
 * beneath it. */
#pragma once

#include "tools/analyse/causes/mixes.h"

#include <string.h>

/* Work in a library is put down to the innermost function of the program above it. */
struct suspect {
	const struct region *function;
	/* If that is NULL, the trace knows only the call that the work was, or that came after it.
	 */
	const struct place *place;
	GArray *portions; /* Their indices, as guint. */
	uint32_t depth;
	bool drives; /* It is outermost, or makes the calls at which threads meet: a time loop. */
};

/* Of struct suspect. Once the call tree is finished. */
GPtrArray *suspects_find(const struct run *run, const struct mixes *mixes, uint64_t least_critical);

/* The innermost function of the program on the path of `node`, or NULL. */
const struct call_node *suspects_function_of(const struct call_node *node);

/* Whether it is known only by its address, as in a stripped program. */
static inline bool suspects_is_unnamed(const struct region *function)
{
	return strstr(function->name, "+0x");
}
