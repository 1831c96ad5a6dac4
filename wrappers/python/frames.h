/* Walks the Python frames of the calling thread, the innermost first. It needs no GIL, and is safe
 * in a signal handler. That may find the interpreter halfway through a change, so no pointer is
 * trusted. */
#pragma once

#include "wrappers/python/interpreter.h"

enum {
	PYTHON_KNOWN_PAGES = 16
};

struct python_walk {
	uintptr_t frame; /* 0 at the end. */
	uintptr_t c_frame;
	bool is_broken, is_trusted;
	uintptr_t readable_pages[PYTHON_KNOWN_PAGES];
};

struct python_frame {
	place_t line, function; /* 0 for a frame that only serves the interpreter. */
	bool is_library;
	bool called_from_c;
};

/* Returns false if the thread is running no Python code. `in_call` is for a wrapper, as opposed to
 * a tick: if the GIL was released for its call, the frames are at rest, and are read unchecked. */
bool python_walk_begin(struct python_walk *walk, bool in_call);

/* Returns false at the end, or if the walk is broken. Not under the process's lock. */
bool python_walk_next(struct python_walk *walk, struct python_frame *frame);

/* An address in the stack of the C function that runs the next frame; 0 if it is not known. */
uintptr_t python_walk_native_place(struct python_walk *walk);
