/* One thing that the report tells its reader. */
#pragma once

#include "tools/analyse/profile/run.h"

enum finding_class {
	FINDING_CRASH = -4,
	FINDING_MISMATCH, /* The call that a hang starts from. */
	FINDING_HANG,
	FINDING_LONG_CALL, /* One that never returned, though others were at work. */
	FINDING_LOSS,
	FINDING_WORK, /* No loss: it says where the rest of the time goes. */
};

/* In a list, it owns `site`, `text`, `chain`, `cause` and `cause_site`. */
struct finding {
	const char *kind; /* As JSON and CSV spell it. */
	const char *title, *advice;
	const char *site;
	const char *text;
	const char *chain; /* How the delay spreads, or a stack; or NULL. */
	uint64_t time;     /* Summed over threads. */
	uint64_t critical; /* The part on the critical path, where no saving says more. */
	enum finding_class class;
	struct moment moment;                /* Its worst instance; empty if it has none. */
	const struct location *moment_cause; /* Who holds that up, or NULL. */
	uint32_t launch;                     /* See launches.h. */

	/* Each is NULL or 0 where it does not apply. */
	const char *cause, *cause_site;
	const struct process *cause_process;
	const struct location *cause_thread;
	uint64_t saving, saving_if_spread; /* Of elapsed time. */
};

GArray *finding_list_new(void);

/* Adds a copy. */
void finding_list_add(GArray *list, struct finding finding);

/* By class, then by saving, and then by time. */
void finding_list_sort(GArray *list);
