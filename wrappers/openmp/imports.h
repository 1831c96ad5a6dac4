/* What a loaded object's dynamic section shows of the OpenMP runtime that it uses. */
#pragma once

#include <link.h>
#include <stdbool.h>

/* Whether the loader has bound one of the caller's OpenMP names to `runtime`. */
bool imports_bound_to(const struct link_map *caller, const struct link_map *runtime);

/* Whether the caller was linked against `runtime`. */
bool imports_need(const struct link_map *caller, const struct link_map *runtime);
