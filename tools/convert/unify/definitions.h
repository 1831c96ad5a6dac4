/* OTF2 definitions as rows of 32-bit words, each kept once. Knowing which words refer to other
 * definitions is enough to merge those of several converters, whatever their kind. */
#pragma once

#include "tools/otf2/write/archive.h"

/* A kind refers only to those before it, and to earlier rows of its own. */
enum definition_kind {
	DEFINED_STRINGS, /* These are the archive's, and have no rows. */
	DEFINED_EVENT_STRINGS,
	DEFINED_REGIONS,
	DEFINED_ATTRIBUTES,
	DEFINED_PARAMETERS,
	DEFINED_GROUPS,
	DEFINED_COMMS,
	DEFINED_METRIC_MEMBERS,
	DEFINED_METRICS,
	DEFINED_FILES,
	DEFINED_HANDLES,
	DEFINED_CONTEXTS,
	DEFINITION_KINDS
};

/* The rows. Members are 32 bits wide, so that no padding takes part in comparisons. */
struct region_row {
	uint32_t name, canonical_name, description, file, line, role, paradigm;
};

struct typed_name_row {
	uint32_t name, type;
};

struct group_row {
	uint32_t type, paradigm;
	uint64_t members[];
};

struct comm_row {
	uint32_t name, group, other_group, parent, flags, key;
};

struct metric_member_row {
	uint32_t name, description, unit, mode, value_type;
	int32_t exponent;
};

struct metric_row {
	uint32_t occurrence, count, members[];
};

struct handle_row {
	uint32_t name, file, comm, parent, paradigm, flags, access_mode, status_flags, key[2];
};

struct context_row {
	uint32_t region, parent;
};

struct definition {
	/* The one process whose events may use it, or NULL for any. */
	const void *user;
	uint32_t id, size;
	_Alignas(8) uint32_t words[];
};

struct definitions {
	GPtrArray *rows[DEFINITION_KINDS]; /* struct definition, by id. */
	GHashTable *known[DEFINITION_KINDS];
};

void definitions_init(struct definitions *definitions);
void definitions_clear(struct definitions *definitions);

/* Returns the id of `row`, which is `size` bytes. A second user makes it anyone's. */
uint32_t definitions_add(struct definitions *definitions, enum definition_kind kind,
			 const void *row, size_t size, const void *user);

/* For each kind, an array of uint32_t: the ids that another converter's have here. */
struct id_tables {
	GArray *ids[DEFINITION_KINDS];
};

void id_tables_init(struct id_tables *tables);
void id_tables_clear(struct id_tables *tables);

/* An id that `tables` lacks, such as an undefined one, stays as it is. */
uint32_t id_tables_map(const struct id_tables *tables, enum definition_kind kind, uint32_t id);

/* Packs all definitions, with the archive's strings. */
void definitions_pack(const struct definitions *definitions, struct archive *archive,
		      struct packet *packet);

/* Adds those that another converter packed, and fills `tables`. */
void definitions_merge(struct definitions *definitions, struct archive *archive,
		       struct packet *packet, struct id_tables *tables);
