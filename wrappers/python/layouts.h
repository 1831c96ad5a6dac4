/* Where each version of CPython keeps what is read of it: offsets in bytes, on a 64-bit system. */
#pragma once

#include <stdint.h>

/* In a build with a GIL, these never change. */
enum {
	PYTHON_OBJECT_TYPE = 8,
	PYTHON_OBJECT_LENGTH = 16,
	PYTHON_TEXT_STATE = 32,
	PYTHON_BYTES_DATA = 32,
	PYTHON_OWNED_BY_C = 3, /* A frame with this owner, or a higher, only marks a call from C. */
};

/* 0 stands for a member that the version lacks, but for `frame_code` and `c_frame_top`. */
struct python_layout {
	/* Of a thread's state. A C frame lies on the stack of each call of the interpreter. */
	uint8_t thread_top, thread_c_frame;
	uint8_t c_frame_top, c_frame_caller;
	/* Of a frame. */
	uint8_t frame_caller, frame_code, frame_is_entry, frame_owner;
	uint8_t frame_position; /* A pointer into `code_body`, or else an index. */
	uint8_t index_unit;
	/* Of a code object. */
	uint8_t code_name, code_file, code_first_line, code_lines, code_body;
	/* Where a string's characters start. */
	uint8_t ascii_data, wide_data;
};

enum {
	PYTHON_OLDEST = 9,
	PYTHON_NEWEST = 15,
};

/* That of Python 3.`minor`, or NULL. */
const struct python_layout *python_layout_of(unsigned minor);
