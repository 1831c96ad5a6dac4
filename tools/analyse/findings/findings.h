/* The largest losses of time, in plain words. */
#pragma once

#include "tools/analyse/analysis.h"

enum finding_class {
	FINDING_HANG = -1,
	FINDING_LOSS,
	FINDING_WORK, /* No loss: it says where the rest of the time goes. */
};

struct finding {
	const char *kind; /* As JSON and CSV spell it. */
	const char *title, *advice;
	const char *site;
	char *text;
	uint64_t time; /* Summed over threads. */
	enum finding_class class;
	struct moment moment; /* Its worst instance; empty if it has none. */
	uint32_t launch;      /* See launches.h. */
};

/* Of struct finding: by class, and then the largest first. The caller unrefs it. */
GArray *findings_of(const struct analysis *analysis);

/* An empty such list; and a way to add copies of `findings` to it, as those of `launch`. */
GArray *findings_new(void);
void findings_append(GArray *list, const GArray *findings, uint32_t launch);
