/* Who started each thread and process, and who waited for its end. */
#pragma once

#include "tools/analyse/analysis.h"

struct lineage *lineage_new(struct analysis *analysis);
void lineage_free(struct lineage *lineage);

/* Needs no ENTER. */
void lineage_add(struct lineage *lineage, const struct event *event);

/* Once all is read: sets each thread's `is_helper`; and tells the critical path. */
void lineage_mark_helpers(struct lineage *lineage);
void lineage_add_dependencies(struct lineage *lineage);
