/* A process's core definitions: its modules, and the OTF2 region and call site of each point. */
#pragma once

#include "tools/base/code_origin.h"
#include "tools/convert/core/model.h"
#include "tools/spool/record.h"

struct point_entry {
	OTF2_RegionRef region;
	OTF2_StringRef site; /* 0 if unknown. */
	bool defined, excluded, function;
	/* For a wrapped call: an enum code_origin, and the low half of the instruction that made
	 * it. */
	uint8_t site_origin;
	uint32_t instruction;
	/* The symbols that hold the function's code and its call. `caller` is set only where frames
	 * above the caller's can be taken to be gone; see stack.h. */
	const void *host, *caller;
};

/* A function or line of an interpreted program. Its texts are interned. */
struct script_place {
	const char *name, *file;
	uint32_t line;
	const char *library; /* The package that it is of, or NULL for the user's own. */
};

struct catalogue {
	GArray *points; /* struct point_entry, by id. */
	GHashTable *modules, *regions, *throttled_regions, *script_places;
	GArray *point_definitions;     /* Until catalogue_resolve(). */
	bool has_unrecorded_mpi_calls; /* Such as in a pause. What the ring overwrote was recorded.
					*/
	uint32_t partial;              /* Interfaces with gaps. */
	uint32_t left_out;             /* Interfaces that an option turned off. */
	uint64_t libraries_ready;      /* In ticks, or 0. */
	GHashTable *mpi_streams;       /* The ids of the threads that MPI started. */
};

struct catalogue *catalogue_new(void);
void catalogue_free(struct catalogue *catalogue);

/* Takes a definition in KINDS_CORE that is not about streams. */
void catalogue_define(struct process *process, const struct record *record);

/* Names everything, once all definitions are in. */
void catalogue_resolve(struct process *process);

/* NULL if the place lies in no known module. */
struct module *catalogue_module(const struct process *process, place_t place);

/* Its path, or "". For a line of a script, that of its package. */
const char *catalogue_module_path(const struct process *process, place_t place);

enum code_origin catalogue_origin(const struct process *process, place_t place);

void catalogue_add_script_place(struct catalogue *catalogue, uint32_t id,
				struct script_place place);

/* NULL if it is no such place. */
struct script_place *catalogue_script_place(const struct catalogue *catalogue, place_t place);

/* The place of an address in the process's memory, as far as the modules are defined. */
place_t catalogue_place_at(const struct process *process, uint64_t address);

/* The line of the instruction at `place`, as a call site shows it. */
struct call_site {
	struct source_place place;
	enum code_origin origin;
};

struct call_site catalogue_site(const struct process *process, place_t place);
OTF2_StringRef catalogue_site_text(const struct process *process, struct source_place place);

/* The region whose calls `counter` counts, or undefined. */
OTF2_RegionRef catalogue_counted_region(const struct process *process, uint32_t counter);

/* NULL if `id` is not defined. */
static inline const struct point_entry *catalogue_point(const struct catalogue *catalogue,
							uint32_t id)
{
	const struct point_entry *points = (const struct point_entry *)catalogue->points->data;

	return id < catalogue->points->len && points[id].defined ? &points[id] : NULL;
}

/* The name of the variable at `place`, or NULL. The caller frees it. */
char *process_name_variable(const struct process *process, place_t place);

/* The symbol at `place`. Any thread may call this. */
struct source_place process_describe(const struct process *process, place_t place,
				     enum source_detail detail);
