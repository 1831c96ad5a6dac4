/* Fits annotated regions into a track's stack, although a program need not nest them with each
 * other or with its functions. A region that is in the way of a leave is closed, and then carried
 * on in what remains open. One that ends beneath an open call lasts until that call has returned.
 */
#pragma once

#include "tools/convert/interfaces/annotations/labels.h"

struct nesting {
	struct track *track;
	GArray *open;    /* Regions on the stack, outermost first. */
	GArray *waiting; /* Regions that begin at `since`, unless the next record shifts them. */
	OTF2_TimeStamp since;
	size_t open_scopes;
};

void nesting_init(struct nesting *nesting, struct track *track);
void nesting_clear(struct nesting *nesting);

/* Whether nesting_step() has nothing to do until the next annotation. */
bool nesting_idle(const struct nesting *nesting);

/* Call before each record of the track is translated, and with NULL before an interruption. */
void nesting_step(struct nesting *nesting, const struct record *record, OTF2_RegionRef returning);

/* The label's region must be defined. */
void nesting_begin(struct nesting *nesting, struct label *label, bool is_scope);

/* Ends the latest region of that name, or with NULL the latest scope. Returns false if none is
 * open. */
bool nesting_end(struct nesting *nesting, const struct label_name *name);
