/* What Trace Event JSON and Perfetto both hold: processes, their tracks, and events on those. */
#pragma once

#include "tools/base/output.h"
#include "tools/export/flows.h"
#include "tools/export/relay.h"

/* A name or other string. Equal strings are one label, so a sink encodes each only once. */
struct label {
	uint32_t id; /* From 1. */
	char *text;  /* Valid UTF-8. */
	size_t length;

	/* The sink's to set. */
	char *encoded; /* Freed with the label. */
	size_t encoded_length;
	unsigned announced;
};

/* Processes and tracks are numbered from 1 in one series, so that ids are unique across hosts. */
struct track {
	uint32_t id, process;
	bool is_counter;
	struct label *name;
	struct label *unit; /* Of a counter. */
};

struct argument {
	struct label *key;
	struct label *text; /* If NULL, the value is `number`. */
	uint64_t number;
};

enum step_type {
	STEP_BEGIN,
	STEP_END,
	STEP_INSTANT,
	STEP_COUNTER
};

/* One event. Those of a thread's track come in time order, and its slices nest. */
struct step {
	enum step_type type;
	const struct track *track;
	uint64_t time;
	struct label *name, *category; /* Of a begin or an instant. */
	double value;                  /* Of a counter; finite. */

	const struct argument *arguments;
	unsigned argument_count;

	/* A begin carries the flows that start in its slice, and an end those that end there. */
	const uint64_t *flows;
	unsigned flow_count;
};

/* A format. Its functions append to `block`, which the canvas passes on whenever it is full. */
struct sink {
	void (*process)(struct sink *sink, uint32_t id, struct label *name);
	void (*track)(struct sink *sink, const struct track *track);
	void (*step)(struct sink *sink, const struct step *step);
	void (*finish)(struct sink *sink); /* May be NULL. */
	relay_consumer *write;             /* Its data is the struct output. */
	uint64_t viewer_bytes;             /* The largest file that its viewers open. */

	struct buffer block;
};
