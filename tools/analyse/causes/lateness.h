/* What each rank or thread was doing while others waited for it. Worked out only for a trace with
 * call stacks, since it has those threads read once more. */
#pragma once

#include "tools/analyse/analysis.h"

struct late_work {
	uint32_t location;
	const struct place *place;
	uint64_t time;
};

struct lateness {
	/* Set by lateness_finish(): */
	GPtrArray *work;   /* struct late_work */
	uint64_t *awaited; /* By location: the time in which anyone waited for it. */

	/* Private: */
	struct stretches *stretches;
	GHashTable *latest; /* By place: its latest struct late_work. */
};

struct lateness *lateness_new(struct analysis *analysis);
void lateness_free(struct lateness *lateness);

/* `moment` is a wait, but has the location that was waited for. */
void lateness_add(struct lateness *lateness, struct moment moment);
bool lateness_finish(struct lateness *lateness, GError **error);
