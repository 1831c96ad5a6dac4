/* One collector's spool, and the records in it. */
#pragma once

#include "shim/format/collected.h"
#include "tools/convert/core/translator.h"
#include "tools/spool/reader.h"

/* What the archive calls a label. */
struct label {
	enum label_kind kind;
	uint32_t ref; /* A parameter, or the string of a task's name. */
	unsigned field_count;
	OTF2_AttributeRef fields[MOST_TRACEPOINT_FIELDS];
};

struct source {
	struct process *collector; /* Among the placeholders. */
	struct process *host;      /* Stands for the host in the archive; or NULL. */
	struct collector_definition last;
	GHashTable *labels;  /* struct label, by id. */
	GHashTable *sensors; /* 1 + the metric, by id. */
};

struct source *source_new(struct process *collector);
void source_free(struct source *source);

/* Registers its definitions. Each converter that has processes of its host opens the spool. */
void source_read(struct source *source);

/* Walks one stream of a source. One thread at a time. */
struct cursor {
	const struct source *source;
	struct spool_reader reader;
	uint32_t stream;
	guint next_chunk;
	bool has_record;
	struct record record;
};

/* At the stream's first record, if there is one. Close `reader` afterwards. */
struct cursor cursor_open(const struct source *source, uint32_t stream);
void cursor_advance(struct cursor *cursor);
