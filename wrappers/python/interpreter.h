/* Finds CPython in the process, be it the program or a library. Nothing of it is changed. */
#pragma once

#include "shim/shim.h"
#include "wrappers/python/layouts.h"

struct interpreter {
	/* Its variable _PyRuntime, which holds the GIL. The size is 0 unless all here is valid. */
	uintptr_t runtime, runtime_size;
	const struct python_layout *layout;
	uintptr_t start, end; /* Of the object that it is in. */
	bool is_whole_object; /* Else it is linked into another program. */
	bool is_library;
	uintptr_t evaluator; /* The function that runs Python code. */
	uintptr_t code_type, text_type, bytes_type;

	/* These take no lock and allocate nothing, once the thread has had the GIL. */
	void *(*thread_state)(void);
	int (*is_initialized)(void);
	int (*line_at)(const void *code, int offset);
};

extern __attribute__((visibility("hidden"))) struct interpreter interpreter;

static inline bool interpreter_is_known(void)
{
	return __atomic_load_n(&interpreter.runtime_size, __ATOMIC_ACQUIRE);
}

/* During a dlclose(), its code may be unmapped before that is known. */
static inline bool interpreter_may_be_called(void)
{
	return !(interpreter.is_library && gate_is_unloading()) && interpreter_is_known();
}

static inline bool interpreter_holds(uintptr_t address)
{
	return interpreter_is_known() && address >= interpreter.start && address < interpreter.end;
}
