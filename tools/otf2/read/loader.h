/* The state of one definitions_read(), which is the user data of its callbacks. */
#pragma once

#include "tools/otf2/read/input.h"

/* Its region may be defined later. */
struct unresolved_count {
	struct location *location;
	OTF2_RegionRef region;
	uint64_t calls;
};

struct loader {
	struct trace *trace;
	struct input *input;
	struct group_definitions *groups;
	GHashTable *regions;
	GHashTable *creators; /* Process to the id of its parent, which may be defined later. */
	GArray *counts;       /* struct unresolved_count */
};

#define DONE OTF2_CALLBACK_SUCCESS

static inline const char *loader_string(const struct loader *loader, OTF2_StringRef id)
{
	return input_string(loader->input, id);
}

static inline const char *loader_name(const struct loader *loader, enum id_kind kind, uint32_t id,
				      const char *otherwise)
{
	const char *name = input_find(loader->input, kind, id);

	return name && *name ? name : otherwise;
}

/* processes.c: the callbacks for processes and locations; and their last step, after ranks. */
void processes_set_callbacks(OTF2_GlobalDefReaderCallbacks *callbacks);
void processes_finish(struct loader *loader);
