/* What each rank or thread was doing while others waited for it. Worked out only where an option
 * asked for call stacks, since it has those threads read once more. */
#pragma once

#include "tools/analyse/profile/stretches.h"

struct late_work {
	uint32_t location;
	const struct place *place;
	uint64_t time;
};

struct lateness {
	/* Set by lateness_finish(): */
	GPtrArray *work;   /* struct late_work */
	uint64_t *awaited; /* By location: the time in which anyone waited for it. */

	struct stretches
		*stretches; /* To be given each wait, with the location that was waited for. */

	/* Private: */
	GHashTable *latest; /* By place: its latest struct late_work. */
};

struct lateness *lateness_new(struct run *run);
void lateness_free(struct lateness *lateness);

bool lateness_finish(struct lateness *lateness, GError **error);
