/* The loaded objects that recorded addresses lie in. None of this under the process's lock. */
#pragma once

#include "shim/api.h"
#include "shim/format.h"

struct module;

/* NULL if no object holds `address`, which must be in use. Any module that it has replaced is
 * forgotten. */
struct module *module_at(const void *address);

const char *module_path(const struct module *module);

/* Defines `module`, which may be NULL, in the spool if need be. */
place_t module_place(struct module *module, const void *address);

/* Whether the user's filter excludes the function at `address`. */
bool module_excludes(struct module *module, const void *address);

/* After a dlclose(): forgets the modules that are gone, and the points in them: their addresses
 * will be reused. */
void modules_forget_unloaded(void);

/* The place of `address`, whose module is defined if need be. */
place_t place_of(const void *address) SHIM_API(place_of);
