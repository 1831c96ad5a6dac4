/* What the files of tools/otf2/read share, and nobody else needs: OTF2's reader and its ids. */
#pragma once

#include "tools/otf2/read/model.h"

/* OTF2 ids to definitions. Ids are mostly small and dense, but some writers scatter them. */
struct id_map {
	GPtrArray *dense;
	GHashTable *sparse;
};

enum id_kind {
	IDS_STRING,
	IDS_ATTRIBUTE,
	IDS_PARAMETER,
	IDS_HOST,
	IDS_PROCESS,
	IDS_REGION,
	IDS_GROUP,
	IDS_COMMUNICATOR,
	IDS_WINDOW, /* To its communicator. */
	IDS_IO_PARADIGM,
	IDS_IO_FILE,
	IDS_IO_HANDLE,
	IDS_CONTEXT,
	IDS_SAMPLE_SOURCE,
	IDS_METRIC_MEMBER,
	IDS_METRIC_CLASS,
	IDS_KINDS
};

/* The attributes of tools/otf2/vocabulary.h, as IDS_ATTRIBUTE holds them. */
enum known_attribute {
	KNOWN_NONE,
	KNOWN_CALL_SITE,
	KNOWN_INFERRED,
	KNOWN_STARTED_PROCESS,
	KNOWN_AWAITED_PROCESS,
	KNOWN_SYSTEM_ID,
	KNOWN_OFFSET,
	KNOWN_SUCCESSOR,
	KNOWN_GAP,
	KNOWN_SAMPLE_WEIGHT,
	KNOWN_CPU_TIME,
	KNOWN_SAMPLE_STATE,
	KNOWN_CPUS,
	KNOWN_CALLER,
	KNOWN_POLLED,
	KNOWN_WAITS_FOR,
	KNOWN_WAKES,
	KNOWN_BARRIER_THREADS,
	KNOWN_WAIT_FAILED,
	KNOWN_WAITS_FOR_LOCK,
	KNOWN_CHANNEL,
	KNOWN_PATH,
	KNOWN_FAILED_PATH,
	KNOWN_SCATTERED,
};

struct metric_class {
	uint8_t count;
	const struct metric *members[];
};

struct input {
	OTF2_Reader *reader;
	char *stem; /* The anchor's path without ".otf2". */
	uint64_t first_tick;
	double nanoseconds_per_tick;
	bool marks_gaps; /* It defines ATTRIBUTE_GAP. */
	struct id_map ids[IDS_KINDS];
	GHashTable *locations_by_id;
	GHashTable *selected; /* The locations that `reader` knows, with their local definitions. */
	GStringChunk *strings;
	GPtrArray *owned; /* Blocks to g_free() at the end. */
};

static inline void *input_find(const struct input *input, enum id_kind kind, uint32_t id)
{
	const struct id_map *map = &input->ids[kind];

	if (id < map->dense->len)
		return map->dense->pdata[id];
	return g_hash_table_lookup(map->sparse, GUINT_TO_POINTER(id));
}

void input_define(struct input *input, enum id_kind kind, uint32_t id, void *definition);

/* "" if undefined. */
const char *input_string(const struct input *input, OTF2_StringRef id);

/* Zeroed memory, and a formatted string, that last as long as the archive. */
void *input_allocate(struct input *input, size_t bytes);
const char *input_printf(struct input *input, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Checks that a file of definitions or events exists and ends as OTF2 ends them, and gives its
 * size. OTF2's reader can go round for ever in one that does not, so callers also never ask it for
 * more records than the file has bytes. */
bool input_check_file(const char *path, uint64_t *bytes, GError **error);

/* Sets `error` to say that OTF2 could not read `path`. Returns false. */
bool input_damaged(const char *path, GError **error);

/* definitions.c: fills `trace` from the global definitions. */
bool definitions_read(struct trace *trace, GError **error);

/* regions.c: completes `region`, and returns the trace's equal one, which it adds if need be.
 * `known` is a table from regions_table_new(). */
struct region *regions_unify(struct trace *trace, GHashTable *known, struct region region);
GHashTable *regions_table_new(void);

/* regions.c: adds a region that no archive has, for time that belongs to no call. */
struct region *regions_add_stand_in(struct trace *trace, const char *name, enum activity activity);

/* samples.c: takes an interrupt generator, whose `period` may be in seconds; and adds the stand-ins
 * for a sampled thread's other time, once all definitions are read. */
void samples_define_source(struct trace *trace, OTF2_InterruptGeneratorRef id,
			   OTF2_InterruptGeneratorMode mode, double period);
void samples_define_regions(struct trace *trace);

/* unrecorded.c: adds the trace's `unrecorded` region, once all definitions are read. */
void unrecorded_define(struct trace *trace);

/* groups.c: collects groups and communicators. Finishing resolves members and ranks, and frees. */
struct group_definitions;
struct group_definitions *groups_new(struct trace *trace);
void groups_add(struct group_definitions *groups, OTF2_GroupRef id, OTF2_GroupType type,
		OTF2_Paradigm paradigm, OTF2_GroupFlag flags, uint32_t count,
		const uint64_t *members);
/* `other_side` is undefined except for an inter-communicator. */
void groups_add_communicator(struct group_definitions *groups, OTF2_CommRef id, const char *name,
			     OTF2_GroupRef side, OTF2_GroupRef other_side);
void groups_finish(struct group_definitions *groups);

/* groups.c: the member of a group at `position`, or NULL past the last. */
const struct location *groups_member(const struct input *input, OTF2_GroupRef id,
				     uint32_t position);

/* streams.c: once the locations are known. */
void streams_define_regions(struct trace *trace);
