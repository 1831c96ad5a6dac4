/* Finds the frames of a thread of another process, with libdw. */
#pragma once

#include "shim/format/core.h"
#include "tools/attach/glimpse.h"

/* An ELF file as the process has it mapped. */
struct live_object {
	const char *path;
	struct module_definition *identity; /* Its id is the caller's to set. */
	uint64_t bias;
	bool is_libc;
};

/* It lasts as long as the unwinder, as does its object. */
struct live_frame {
	struct live_object *object; /* NULL for generated code. */
	uint64_t address,
		function;   /* In the file: within the current instruction, and the start. */
	const char *symbol; /* Or NULL. */
	uint32_t id;        /* For the caller's use, and 0 at first. */
};

/* What unwinders share: the files' symbols. */
GHashTable *unwinder_files_new(void);

struct unwinder *unwinder_new(uint32_t pid, GHashTable *files);
void unwinder_free(struct unwinder *unwinder);

/* Fills `frames` with struct live_frame, the innermost first. Returns whether they are all. */
bool unwinder_walk(struct unwinder *unwinder, const struct glimpse *glimpse, GPtrArray *frames);

/* Whether the thread was in a system call, and not in a page fault or an interrupt. */
bool unwinder_is_after_system_call(const struct unwinder *unwinder, const struct glimpse *glimpse);
