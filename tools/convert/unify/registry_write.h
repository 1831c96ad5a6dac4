/* Writes the registry as the archive's global definitions. */
#pragma once

#include "tools/convert/unify/registry.h"

/* Paradigms come before the system tree, the rest after the locations. */
void registry_write_paradigms(struct registry *registry, OTF2_GlobalDefWriter *writer);
void registry_write(struct registry *registry, OTF2_GlobalDefWriter *writer);
