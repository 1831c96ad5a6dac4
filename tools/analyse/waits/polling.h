/* Finds the loops in which a thread waits by asking again and again: MPI_Test, poll() before a
 * read, or a wait that times out. Their time counts as waiting in the call that ends them. */
#pragma once

#include "tools/analyse/profile/run.h"

struct polling {
	/* Of the latest ENTER: */
	uint64_t looping; /* How much of the time in own code before it was the loop's. */
	bool is_pause;    /* It is a sleep between two polls. */

	/* Private: */
	uint64_t time, latest_end;
	uint32_t tag;
	enum activity awaits; /* That of the calls that can end the loop. */
	bool bore_fruit, failed_io;
};

/* Takes every event but the enters and leaves of own code, after the profile has. It sets each
 * call's `waiting_since` and `polling_tag`. Start each thread with zeros. */
void polling_add(struct polling *polling, const struct run *run, const struct event *event);
