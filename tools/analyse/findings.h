/* The largest losses of time, in plain words. */
#pragma once

#include "tools/analyse/analysis.h"

struct finding {
	const char *kind; /* As JSON and CSV spell it. */
	const char *title, *advice;
	const char *site;
	char *text;
	uint64_t time;        /* Summed over threads. */
	bool is_work;         /* No loss: it says where the rest of the time goes. */
	struct moment moment; /* Its worst instance; empty if it has none. */
};

/* Of struct finding: the losses, largest first, and then the rest. The caller unrefs it. */
GArray *findings_of(const struct analysis *analysis);
