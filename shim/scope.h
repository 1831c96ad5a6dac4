/* Works out where the loader would find a name for an object, before the loader has looked. */
#pragma once

#include <link.h>
#include <stdbool.h>

/* Calls `function` under the loader's lock: every object is then fully relocated, and none can come
 * or go. It nests, and clears a pending dlerror(). */
void scope_run_locked(void (*function)(void *), void *argument);

/* Call it once, before the program can have called dlopen(). */
void scope_note_start(void);

/* The default definition of `name` that `user` would be bound to, or NULL. Under that lock. */
void *scope_find(const struct link_map *user, const char *name);

/* The same for dlsym(RTLD_DEFAULT). NULL also if that would give the program's own stub. */
void *scope_find_default(const struct link_map *user, const char *name);

/* The same for dlsym(RTLD_NEXT) in an object that comes before libshim.so. NULL for any other. */
void *scope_find_next(const struct link_map *user, const char *name);

/* Keeps `library` loaded for `user`, as the loader does once it has bound a name between them. */
void scope_keep_for(const struct link_map *user, const struct link_map *library);

/* Whether the object is the program, a library that was preloaded before libshim.so, or that. */
bool scope_precedes_wrappers(const struct link_map *map);
