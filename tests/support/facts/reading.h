/* The state that the steps of facts_read() share. */
#pragma once

#include "tests/support/facts.h"

#include <otf2/otf2.h>

#define RULE_UNPAIRED_MESSAGES "sends and receives do not pair up"
#define RULE_EARLY_MESSAGE "a message is received before it is sent"
#define RULE_UNEQUAL_SIZES "a message's size differs between its ends"
#define RULE_UNEQUAL_COLLECTIVES "the members of a communicator disagree on its collectives"

/* A global definition of any kind, with the fields that its kind needs. */
struct defined {
	const char *name;   /* A calling context has its region's, and a handle its file's. */
	const char *family; /* A handle's paradigm. */
	uint32_t sides[2];  /* A communicator's groups. The second may be undefined. */
	OTF2_GroupType type;
	OTF2_GroupFlag flags;
	uint32_t count; /* The members of a group or metric. */
	uint64_t members[];
};

enum defined_kind {
	DEFINED_STRING,
	DEFINED_ATTRIBUTE,
	DEFINED_REGION,
	DEFINED_CONTEXT,
	DEFINED_GROUP,
	DEFINED_COMM,
	DEFINED_IO_PARADIGM,
	DEFINED_FILE,
	DEFINED_HANDLE,
	DEFINED_METRIC_MEMBER,
	DEFINED_METRIC,
	DEFINED_KINDS
};

struct reading {
	struct facts *facts;
	OTF2_Reader *reader;
	const char *stem; /* The anchor's path without its suffix. */
	uint64_t ticks_per_second, first_tick, last_tick;
	uint32_t call_site_attribute, inferred_attribute;
	GHashTable *defined[DEFINED_KINDS];
	GHashTable *processes, *locations; /* By id. */
	GHashTable *collectives;           /* A tally by "COMM RANK". */
	GHashTable *collective_comms;
	GHashTable *threads_created, *threads_begun; /* Tallies by "CONTINGENT NUMBER". */
};

/* The messages with one communicator, sender, receiver and tag. Side 0 sends, side 1 receives. */
struct channel {
	long sender, receiver;
	GArray *times[2], *sizes[2];
};

void reading_definitions(struct reading *reading);
void reading_events(struct reading *reading);

void reading_message(struct reading *reading, long rank, bool is_receive, uint64_t time,
		     uint32_t peer, uint32_t comm, uint32_t tag, uint64_t bytes);
void reading_collective(struct reading *reading, long rank, uint32_t comm);
/* Checks the rules that span locations. */
void reading_match_partners(struct reading *reading);

/* A definition. One that is missing breaks a rule, and gives an empty stand-in. */
const struct defined *reading_find(struct reading *reading, enum defined_kind kind, uint32_t id);
/* More records than a file of the archive has room for: the reader can circle in a damaged one. */
uint64_t reading_record_limit(const struct reading *reading, const char *suffix);
void reading_require(struct reading *reading, bool holds, const char *otherwise);

/* A hash table that owns its keys, which are strings, and its values. */
GHashTable *table_new(void);
/* The entry for `key`, made of `size` zero bytes if it is new. */
void *table_entry(GHashTable *table, const char *key, size_t size);
void tally_add(GHashTable *tally, const char *name, uint64_t amount);
void property_add(GHashTable *properties, const char *name, const char *value);
