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

/* Returns whether an object holds `address`, which must be in use, so that no thread can unload it
 * meanwhile. Not under the process's lock. */
bool object_at(const void *address, struct loaded_object *object);

/* The same for any address. It reads nothing of the object. */
bool object_exists_at(const void *address);

/* Whether an object of that `name` holds `address`. It takes the loader's
 * lock, so call it only where the program itself has just done so. */
bool object_is_loaded(const void *address, const char *name);

/* The loader's entry for the object at `address`, or NULL. As for object_at(). */
const struct link_map *object_map_at(const void *address);

/* Its segment of that `type`, such as PT_LOAD, that holds the address; or NULL. */
const ElfW(Phdr) *
	object_segment_at(const struct loaded_object *object, uint32_t type, const void *at);

/* Copies at most `capacity` bytes of the build id, and returns how many. */
size_t object_build_id(const struct loaded_object *object, uint8_t *id, size_t capacity);

/* The loader's entry for libshim.so. */
const struct link_map *object_of_shim(void);

/* Whether the process runs under Valgrind, which complains of each memory_is_readable(). */
bool objects_include_valgrind(void);
