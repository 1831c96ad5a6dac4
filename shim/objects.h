/* What the loader has loaded. */
#pragma once

#include <link.h>
#include <stdbool.h>

struct loaded_object {
	uintptr_t start, end;
	uintptr_t bias;   /* Added to the file's addresses. */
	const char *name; /* The loader's: "" for the program, and possibly relative. */
	const ElfW(Phdr) * segments;
	size_t segment_count;
};

/* Returns whether an object holds `address`. Not under the process's lock. */
bool object_at(const void *address, struct loaded_object *object);

/* Copies at most `capacity` bytes of the build id, and returns how many. */
size_t object_build_id(const struct loaded_object *object, uint8_t *id, size_t capacity);

/* The loader's entry for libshim.so. */
const struct link_map *object_of_shim(void);
