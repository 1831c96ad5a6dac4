/* Gives places to the lines of an interpreted program, which lie in no ELF file. */
#pragma once

#include "shim/format.h"

struct script_text {
	const void *characters;
	uint32_t length;
	uint32_t width; /* Of each, in bytes. */
};

struct script_line {
	struct script_text function, file;
	uint32_t first_line, line; /* The function's; and its own, or 0. */
};

/* The places are 0 if there are too many, or no room. */
struct script_places {
	place_t line, function;
	bool is_library; /* It is no part of the user's own program. */
};

/* Defines them if need be. Safe in a signal handler, but not under the process's lock. */
struct script_places script_places_of(const struct script_line *line);

/* How wrapped calls get a line of a script as their site. */
struct script_sites {
	/* Whether the code at `site` only acts for a script. It is asked once for each point. */
	bool (*is_for_script)(const void *site);
	place_t (*current_line)(void); /* Or 0. */
};

extern const struct script_sites *script_sites; /* Or NULL. */
