/* What --functions leaves alone by its name. Each reason is to follow "since"; NULL is none. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* `functions` is from elf_file_functions(). */
const char *hazard_of_object(const char *path, const GArray *functions);
const char *hazard_of_function(const char *linker_name);

/* It is tracerun's own. */
bool hazard_is_tracer(const char *path);

/* Or the loader, or an unwinder. */
bool hazard_is_c_library(const char *path);

/* The compiler or the linker made it, and no source calls it. */
bool hazard_is_no_function(const char *linker_name);

/* It acts by the object that calls it. A function that ends in a jump to it must not hide that. */
bool hazard_needs_caller(const char *path, const char *linker_name);
