#include "wrappers/python/layouts.h"

#include <stddef.h>

#define WITH_FRAME_OBJECTS                                                            \
	.thread_top = 24, .frame_caller = 24, .frame_code = 32, .code_name = 112,     \
	.code_file = 104, .code_first_line = 40, .code_lines = 120, .ascii_data = 48, \
	.wide_data = 72

#define WITH_ENTRY_FRAMES                                                            \
	.frame_caller = 8, .frame_position = 56, .code_name = 128, .code_file = 112, \
	.code_first_line = 68, .code_lines = 136, .ascii_data = 40, .wide_data = 56

static const struct python_layout layouts[PYTHON_NEWEST + 1] = {
	[9] = { WITH_FRAME_OBJECTS, .frame_position = 104, .index_unit = 1 },
	[10] = { WITH_FRAME_OBJECTS, .frame_position = 96, .index_unit = 2, .thread_c_frame = 48,
		 .c_frame_caller = 8 },
	[11] = { .thread_c_frame = 56,
		 .c_frame_top = 8,
		 .c_frame_caller = 16,
		 .frame_caller = 48,
		 .frame_code = 32,
		 .frame_is_entry = 68,
		 .frame_position = 56,
		 .code_name = 128,
		 .code_file = 112,
		 .code_first_line = 72,
		 .code_lines = 136,
		 .code_body = 184,
		 .ascii_data = 48,
		 .wide_data = 72 },
	[12] = { WITH_ENTRY_FRAMES, .thread_c_frame = 56, .frame_owner = 70, .code_body = 192 },
	[13] = { WITH_ENTRY_FRAMES, .thread_top = 72, .frame_owner = 70, .code_body = 200 },
	[14] = { WITH_ENTRY_FRAMES, .thread_top = 72, .frame_owner = 74, .code_body = 208 },
	[15] = { WITH_ENTRY_FRAMES, .thread_top = 72, .frame_owner = 74, .code_body = 208 },
};

const struct python_layout *python_layout_of(unsigned minor)
{
	return minor >= PYTHON_OLDEST && minor <= PYTHON_NEWEST ? &layouts[minor] : NULL;
}
