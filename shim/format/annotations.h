/* The records of tracerun.h. Texts are a name and then a category, each ending in a null. */
#pragma once

#include "shim/format/record.h"

enum annotation_event {
	/* A short record's argument is a label. With KIND_LONG they hold a struct annotation. */
	EVENT_REGION_BEGIN = KINDS_ANNOTATIONS,
	EVENT_REGION_END,
	EVENT_INSTANT,
	EVENT_SCOPE_BEGIN,
	EVENT_SCOPE_END, /* Of the innermost scope. Always short, with no label. */

	EVENT_COUNTER = KIND_LONG | (KINDS_ANNOTATIONS + 5), /* struct annotation */
	EVENT_FLOW_BEGIN,                                    /* uint64_t id */
	EVENT_FLOW_END,
};

struct annotation {
	double value;   /* Of a counter. */
	uint32_t label; /* If 0, the texts follow. */
	uint32_t reserved;
	char texts[];
};

/* A label stands for the literal texts of one place in the program. */
enum annotation_definition {
	DEFINE_LABEL = KIND_LONG | KINDS_ANNOTATIONS,
};

struct label_definition {
	uint32_t id;
	char texts[];
};
