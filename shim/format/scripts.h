/* The places in an interpreted program. Each has MODULE_OF_SCRIPTS, and its id as its address. */
#pragma once

#include "shim/format/core.h"

/* Functions and lines share one series of ids. */
enum script_definition {
	DEFINE_SCRIPT_FUNCTION = KIND_LONG | KINDS_SCRIPTS,
	DEFINE_SCRIPT_FILE,
	DEFINE_SCRIPT_LINE,
};

/* A text is of code points that have `width` bytes each, and ends at the first 0. */
struct script_function_definition {
	uint32_t id;
	uint32_t first_line;
	uint32_t is_library;
	uint32_t width;
	uint8_t name[];
};

struct script_file_definition {
	uint32_t function;
	uint32_t width;
	uint8_t path[];
};

struct script_line_definition {
	uint32_t id, function, line;
};
